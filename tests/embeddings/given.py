from unittest import mock

import numpy as np

from core.data import prepare as preparing
from core.data.split import Split


def as_given(tables, kind="auto"):
    """The dataset with no inferred labels, which could stand in for what a test is about.

    Items are numbered in the order of their ids, so that a test can name them by row.
    """
    with (
        mock.patch.object(preparing, "infer_labels", lambda given, *_: given),
        mock.patch.object(preparing, "item_order", lambda rows: np.unique(rows.items)),
    ):
        return preparing.prepare(tables, Split(kind=kind))
