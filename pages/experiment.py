"""Planning a live test, and reading its logs."""

from .tabs import experiment_plan, experiment_results
from .ui import tabs
from .ui.state import PageState
from .ui.tabs import Tab

TABS = {
    "plan": Tab("Plan it", "How many users and days does a live test take?", experiment_plan.show),
    "read": Tab("Read it", "Did people's own choices broaden?", experiment_results.show),
}


def show(state: PageState) -> None:
    tabs.show(state, "A/B test", TABS)
