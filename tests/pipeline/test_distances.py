"""The panel's distances to closures are no stage: they are stored when they are first used."""

import errno
import shutil

import numpy as np
import pytest

from core import cohort
from core.engine import Engine
from core.pipeline.stages import VERSIONS


def stored(store):
    return list(store.folder.glob("built/*/scores-*/derived-*/d.npy"))


def distances(store, **dials):
    """As a new process would get them."""
    engine = Engine(store)
    return engine.panel.candidates(engine.settings(dials)).distance


@pytest.fixture
def measured(store, monkeypatch):
    """The closures whose distances were computed, for a store that starts without any."""
    for path in stored(store):
        shutil.rmtree(path.parent)
    closures = []
    measure = cohort.distances

    def recording(closure, *arguments):
        closures.append(closure)
        return measure(closure, *arguments)

    monkeypatch.setattr(cohort, "distances", recording)
    return closures


def test_they_are_stored_on_first_use(store, measured):
    hull = distances(store)
    assert np.array_equal(distances(store), hull)
    assert not np.allclose(distances(store, closure="cube"), hull)
    assert measured == ["hull", "cube"] and len(stored(store)) == 2


def test_damage_or_a_new_version_has_them_measured_again(store, measured, monkeypatch):
    hull = np.array(distances(store))
    stored(store)[0].write_bytes(b"junk")
    assert np.array_equal(distances(store), hull)
    monkeypatch.setitem(VERSIONS, "distances", VERSIONS["distances"] + 1)
    distances(store)
    assert measured == ["hull"] * 3


@pytest.mark.parametrize("refusing", ["core.pipeline.built.FileLock", "numpy.save"])
def test_a_cache_that_cannot_be_written_only_costs_time(store, measured, monkeypatch, refusing):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(refusing, read_only)
        unstored = [distances(store), distances(store)]
    assert measured == ["hull", "hull"] and not stored(store)
    assert not list(store.folder.rglob("*.draft"))
    assert all(np.array_equal(each, distances(store)) for each in unstored)
