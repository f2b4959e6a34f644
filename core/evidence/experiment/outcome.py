"""Reading a test: did people's own choices broaden, and did they stay as active?"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import special

from ...arrays import Array
from ...engine import Engine
from ...errors import WundtError
from ...evaluation.metrics import METRICS
from ...settings import Settings
from ..goals import DEFAULT_AIM, Aim
from ..significance import Difference, Estimate, NonInferiority, independent, ratio_estimate
from ..verdict import verdict
from .choices import MAIN_MEASURES, MEASURES, OwnChoices, own_choices

MISMATCH = 0.001
"""Arms whose sizes are this unlikely were not dealt at random."""
CONTROL_NAMES = ("control", "baseline", "holdout", "a", "0", "false", "off")


@dataclass(frozen=True)
class Arm:
    name: str
    users: int
    idle_users: int
    """Assigned, but not in the log. They count as choosing nothing."""


@dataclass(frozen=True)
class Result:
    control: Estimate
    treatment: Estimate
    difference: Difference
    offline: Difference
    """What the setting did offline to the nearest metric of its lists."""


@dataclass(frozen=True)
class Outcome:
    control: Arm
    treatment: Arm
    sizes_p: float
    """The chance of arms at least this uneven, at the planned share."""
    results: dict[str, Result]
    """By the name of the measure, for those that could be taken."""
    main: str
    """The measure of the goal, which was settled before the logs were seen."""
    activity: NonInferiority
    notes: list[str]

    @property
    def arms_match(self) -> bool:
        return self.sizes_p >= MISMATCH

    def words(self) -> str:
        if not self.arms_match:
            return (
                f"Do not trust this test: arms of {self.control.users:,} and "
                f"{self.treatment.users:,} users are too far from the planned share to be chance."
            )
        change = self.results[self.main].difference
        finding = {
            1: "People's own choices broadened",
            0: "People's own choices did not clearly change",
            -1: "People's own choices narrowed",
        }[change.direction]
        if np.isnan(change.p):
            finding = "This log cannot tell whether people's own choices changed"
        limit = f"{100 * self.activity.budget:g}%"
        guard = {
            "within budget": f"They stayed as active, to within {limit}",
            "over budget": f"Their activity fell by more than {limit}",
            "cannot tell": f"A fall in activity of {limit} cannot be ruled out",
        }[self.activity.answer]
        return (
            f"{finding}: {MEASURES[self.main].title.lower()} {change.words()}. "
            f"{guard}: choices per user {self.activity.cost.words()}."
        )

    def rows(self) -> list[dict[str, str]]:
        """The results in words, for a table."""
        rows = []
        for name, result in self.results.items():
            measure = MEASURES[name]
            offline = "–"
            if not np.isnan(result.offline.relative):
                change = f"{result.offline.relative:+.0%}".replace("-", "−")
                offline = f"{METRICS[measure.offline].title} {change}"
            rows.append(
                {
                    "Measure": measure.title,
                    "Control": result.control.words(measure.style, measure.most),
                    "Treatment": result.treatment.words(measure.style, measure.most),
                    "Change": result.difference.words(),
                    "Offline, in the lists": offline,
                }
            )
        return rows

    def document(self) -> dict[str, Any]:
        return {"summary": self.words(), "arms_match": self.arms_match, **asdict(self)}


@dataclass(frozen=True)
class Design:
    """Which arms to set side by side, and the share of their users that was to be treated."""

    control: str | None = None
    treatment: str | None = None
    treated_share: float = 0.5


def read_test(
    engine: Engine,
    settings: Settings,
    log: pa.Table,
    arms: pa.Table,
    design: Design,
    aim: Aim = DEFAULT_AIM,
) -> Outcome:
    """`log` has the columns of `Tables.interactions`; `arms` has `user` (unique) and `arm`."""
    if not 0 < design.treated_share < 1:
        raise WundtError("The share of users in the treatment must lie between 0% and 100%.")
    arm_of = np.array(arms["arm"].to_pylist())
    control_name, treatment_name = _two_arms(np.unique(arm_of).tolist(), design)
    in_control = arm_of == control_name
    in_treatment = arm_of == treatment_name
    choices = own_choices(engine, log, arms["user"].combine_chunks())
    offline = verdict(engine, settings, aim, names=[each.offline for each in MEASURES.values()])

    results = {}
    for name, measure in MEASURES.items():
        ratio = measure.ratio(choices)
        if ratio is None:
            continue
        control, treatment = (
            ratio_estimate(ratio[0][members], ratio[1][members])
            for members in (in_control, in_treatment)
        )
        if name == "activity" or not np.isnan(control.value + treatment.value):
            change = independent(treatment, control)
            results[name] = Result(control, treatment, change, offline.differences[measure.offline])

    preferred = (*MAIN_MEASURES.get(aim.goal_name, ()), *MEASURES)
    return Outcome(
        control=_arm(control_name, in_control, choices),
        treatment=_arm(treatment_name, in_treatment, choices),
        sizes_p=_sizes_p(int(in_control.sum()), int(in_treatment.sum()), design.treated_share),
        results=results,
        main=next(name for name in preferred if name in results),
        activity=_stayed_active(results["activity"], aim.budget),
        notes=_notes(choices, in_control | in_treatment),
    )


def _two_arms(names: list[str], design: Design) -> tuple[str, str]:
    offered = ", ".join(repr(name[:40]) for name in names[:8])
    for given in (design.control, design.treatment):
        if given is not None and given not in names:
            raise WundtError(f"No arm is called {given!r}. The arms are {offered}.")
    controls = [name for name in names if name.lower() in CONTROL_NAMES]
    if design.control is not None:
        controls = [design.control]
    elif design.treatment is not None and len(names) == 2:
        controls = [name for name in names if name != design.treatment]
    if len(controls) != 1:
        raise WundtError(f"Say which arm is the control. The arms are {offered}.")
    others = [name for name in names if name != controls[0]]
    treatments = [name for name in others if design.treatment in (None, name)]
    if not treatments:
        raise WundtError(f"A test takes an arm beside the control {controls[0]!r}.")
    if len(treatments) > 1:
        raise WundtError(f"Say which arm is the treatment. The arms are {offered}.")
    return controls[0], treatments[0]


def _arm(name: str, members: Array, choices: OwnChoices) -> Arm:
    idle = members & (choices.per_person() == 0)
    return Arm(name, int(members.sum()), int(idle.sum()))


def _sizes_p(control: int, treatment: int, treated_share: float) -> float:
    """The two-sided binomial test, as twice the smaller tail."""
    users = control + treatment
    at_most = special.bdtr(treatment, users, treated_share)
    at_least = special.bdtr(control, users, 1 - treated_share)
    return float(min(1, 2 * at_most, 2 * at_least))


def _stayed_active(activity: Result, budget: float) -> NonInferiority:
    margin = independent(activity.treatment, activity.control.scaled(1 - budget))
    return NonInferiority.of(activity.difference, margin, budget)


def _notes(choices: OwnChoices, compared: Array) -> list[str]:
    counts = {
        "Rows of users without an arm, left out": choices.unassigned_rows,
        "Users without a history before the test, who have no usual tastes to leave": np.sum(
            compared & (choices.before.lengths == 0)
        ),
        "Choices of items that the dataset lacks, which lie in no region": np.sum(
            compared[choices.people] & (choices.items < 0)
        ),
    }
    return [f"{words}: {count:,}." for words, count in counts.items() if count]
