import shutil

import pytest

from core.engine import Engine
from core.pipeline.processes import leave_a_core
from core.pipeline.store import Store
from tests.planted import planted

leave_a_core()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache for each test."""
    monkeypatch.setenv("WUNDT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """Planted data with ease, popular, svd and hine, but no map. Shared, so leave it as it is."""
    store = Store(tmp_path_factory.mktemp("shared") / "planted")
    store.import_tables(planted(items=240), lambda manifest: manifest.planning(map=False))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


@pytest.fixture
def store(engine, cache):
    """A copy of `engine`'s dataset in this test's cache, called `planted`."""
    return Store(shutil.copytree(engine.store.folder, cache / "planted"))


@pytest.fixture
def wundt(monkeypatch, capfd):
    """Run a command in this process, for its output. A failure raises SystemExit(message)."""
    from core.cli import main

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr("sys.argv", ["wundt", *map(str, arguments)])
        try:
            main()
        except SystemExit as end:
            if end.code:
                raise
        return capfd.readouterr().out

    return run
