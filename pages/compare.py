"""Is the proposal really better, and for whom?"""

from .datasets import cutoff
from .tabs import challenger, credit, items, methods, people, summary
from .ui import navigation, tabs
from .ui.state import PageState
from .ui.tabs import Tab

TABS = {
    "summary": Tab("Summary", "Is the proposal better than today's list?", summary.show),
    "methods": Tab("Methods", "How does every method do, in every metric?", methods.show),
    "people": Tab("Who gains", "Who gains, and who loses?", people.show),
    "items": Tab("Items", "Which items are shown more, and which less?", items.show),
    "credit": Tab("Credit", "What earns the gain?", credit.show),
    "challenger": Tab("Challenger", "Are your own lists worth a test?", challenger.show),
}
MOVED = {
    "backbones": "backbones",
    "tradeoff": "tune",
    "tune": "tune",
    "checks": "research",
    "papers": "research",
    "training": "research",
    "handoff": "ship",
}
"""Links that people have copied from release 1 name these tabs. Each is now on that screen."""


def show(state: PageState) -> None:
    if screen := MOVED.get(state.params.get("tab", "")):
        navigation.open_screen(screen, state.params, replace=True)
        return
    tabs.show(state, "Compare", TABS)
    cutoff.offer(state.engine)
