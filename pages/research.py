"""What lies behind the methods. No decision needs these tabs."""

from .tabs import checks, papers, training
from .ui import tabs
from .ui.state import PageState
from .ui.tabs import Tab

TABS = {
    "papers": Tab("Papers", "What do the papers' experiments give here?", papers.show),
    "training": Tab("Training", "What has been trained?", training.show),
    "checks": Tab("Model check", "Does the theory hold on this data?", checks.show),
}


def show(state: PageState) -> None:
    tabs.show(state, "Research", TABS)
