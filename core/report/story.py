"""A setting's case in five chapters. The tour shows one at a time, and the report all of them.

Their words and pictures follow from the rule in force, so none explains what plays no part.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..cohort import Cohort
from ..engine import Engine
from ..errors import WundtError
from ..evidence.bubble import diagnose
from ..evidence.findings import Answer
from ..evidence.goals import Aim
from ..evidence.groups import Effects, effects
from ..evidence.parts import change_of, change_words
from ..evidence.verdict import Verdict, verdict
from ..figures.curve import CurvePicture
from ..figures.evidence.bubble import bubble_view
from ..figures.evidence.parts import parts_view
from ..figures.evidence.stakes import cost_view, gain_view
from ..figures.evidence.verdict import verdict_view
from ..figures.lists import ListPicture
from ..figures.map import map_view
from ..figures.person import label_mix, person_card
from ..figures.theme import View
from ..pipeline.stages import StageId
from ..ranking import needs
from ..settings import Settings

TITLES = {
    "problem": "The problem",
    "change": "The change",
    "before_and_after": "Before and after",
    "cost": "The gain and the cost",
    "ask": "The ask",
}
ASKS = {
    Answer.WORTH_A_TEST: "Let us run an A/B test: show the proposal to some users and today's "
    "lists to the others, and see who comes back.",
    Answer.TRADE_OFF: "Decide whether the gain is worth the fall in another kind of breadth. "
    "If it is, let us run an A/B test.",
    Answer.INCONCLUSIVE: "Do not ship this on the present evidence. Look for a clearer setting, "
    "or let an A/B test decide.",
    Answer.NOT_WORTH_A_TEST: "Keep today's lists, and look for a better setting before anyone "
    "spends a test on this one.",
}
_FINDINGS = {
    "bubble": "Today's recommender, {}, learns what someone likes and offers more of the same. "
    "That is safe, but people's tastes are wider than what it shows them.",
    "none": "A recommender can trap people in more of the same. We checked whether today's, {}, "
    "shows them much less that is new than they go on to like. It does not.",
    "cannot tell": "A recommender can trap people in more of the same. This data cannot tell "
    "whether today's, {}, does.",
}


@dataclass(frozen=True)
class Chapter:
    lead: str
    """Plain text, which whoever shows it escapes."""
    views: dict[str, View] = field(default_factory=dict)


@dataclass(frozen=True)
class Story:
    engine: Engine
    settings: Settings
    aim: Aim

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.engine, self.settings, self.aim)

    @cached_property
    def accuracy(self) -> Effects:
        """Each user's, today and under the proposal."""
        return effects(self.engine, self.settings, "ndcg")

    def problem(self) -> Chapter:
        bubble = diagnose(self.engine, self.settings)
        lead = _FINDINGS[bubble.main.finding].format(bubble.backbone)
        return Chapter(lead, {"bubble": bubble_view(bubble)})

    def change(self) -> Chapter:
        lead = change_words(self.engine, self.settings)
        if limits := self.settings.business.phrases():
            lead += f" These business rules hold before and after: {', '.join(limits)}."
        return Chapter(lead, {"parts": parts_view(self.engine, self.settings)})

    def before_and_after(self, user_index: int, name: str, role: str = "") -> Chapter:
        """Who this user is, and both of their lists."""
        settings = self.settings
        person = self.engine.user(user_index)
        regions = self.engine.regions if settings.embedder else None
        views = {
            "person": person_card(person, name, regions),
            "mix": label_mix(person, settings),
            "moves": ListPicture(person, settings).moves(settings),
        }
        who = f"{name} is {role}." if role else f"This is {name}."
        lead = (
            f"{who} Red marks what is new to them, and a star what they really went on to like. "
            "One person shows how it works, but proves nothing."
        )
        return Chapter(lead, views)

    def pictures(self, user_index: int, name: str) -> dict[str, View]:
        """This user's curve and map, each only if a leading part of the rule works on it."""
        settings = self.settings
        person = self.engine.user(user_index)
        if not len(person.candidates(settings).items):
            return {}
        change = change_of(self.engine, settings)
        views = {}
        if change.leans_on(needs.curve):
            views["curve"] = CurvePicture(person, settings, name, height=320).draw(settings)
        if settings.embedder and change.leans_on(needs.vectors, needs.regions_or_labels):
            views["map"] = self._map(person)
            if views["map"].figure and not change.leans_on(needs.vectors):
                # Its own takeaway is on distance, which such a rule does not aim at.
                takeaway = "Where their history and both lists lie among the catalogue's regions."
                views["map"] = replace(views["map"], takeaway=takeaway)
        return views

    def cost(self) -> Chapter:
        found = self.verdict
        lead = (
            "We hid some of people's choices, and checked whether each list finds the ones that "
            "they liked."
        )
        if found.obstacle:
            return Chapter(found.obstacle.words)
        cost = cost_view(found)
        if cost.figure:
            lead += f" That covers {found.accuracy.cost.users:,} users."
            cost = replace(cost, note=f"{cost.note} {self._winners_and_losers()}")
        return Chapter(lead, {"gain": gain_view(found), "cost": cost})

    def ask(self) -> Chapter:
        found = self.verdict
        return Chapter(ASKS[found.answer], {"verdict": verdict_view(found)})

    @property
    def asks_for_a_test(self) -> bool:
        return self.verdict.answer is not Answer.NOT_WORTH_A_TEST

    def _winners_and_losers(self) -> str:
        up, same, down = self.accuracy.counts()
        users = up + same + down
        return f"Accuracy rises for {up / users:.0%} of users, and falls for {down / users:.0%}."

    def _map(self, person: Cohort) -> View:
        engine = self.engine
        stage = StageId("map", self.settings.embedder)
        is_unbuilt = stage in engine.stages and not engine.is_built(stage)
        if is_unbuilt and not engine.status(stage).stopped:
            return View(note="The map is still being built.")
        try:
            return map_view(engine, person, self.settings, height=420)
        except WundtError as error:  # There will be no map, and the error says why.
            return View(note=str(error))
