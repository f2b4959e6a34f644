from dataclasses import replace

import pyarrow as pa

from tests.planted import planted


def flat():
    """No ratings, no times, and every item equally surprising, so that curiosity is off."""
    tables = planted(users=60, items=90)
    labels = pa.array([[f"cluster {item % 3}", f"kind {item % 3}"] for item in range(90)])
    rows = tables.interactions.select(["user", "item"])
    return replace(tables, interactions=rows, items=tables.items.set_column(2, "labels", labels))
