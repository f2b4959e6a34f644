"""Choosing the proposal: by a search within a budget, or by eye."""

from .datasets import cutoff
from .tabs import proposals, tradeoff
from .ui import tabs
from .ui.state import PageState
from .ui.tabs import Tab

TABS = {
    "tune": Tab("Tune for me", "What is the best setting that we can afford?", proposals.show),
    "tradeoff": Tab("Trade-off", "What does more breadth cost?", tradeoff.show),
}


def show(state: PageState) -> None:
    tabs.show(state, "Tune", TABS)
    cutoff.offer(state.engine)
