from unittest import mock

from core.data import prepare as preparing
from core.data.split import Split


def as_given(tables, kind="auto"):
    """The dataset with no inferred labels, which could stand in for what a test is about."""
    with mock.patch.object(preparing, "infer_labels", lambda given, *_: given):
        return preparing.prepare(tables, Split(kind=kind))
