import pytest

from core.pipeline.store import Store
from tests.cli.given import QUICK, write_files


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path / "first")


@pytest.fixture
def shop(wundt, files):
    wundt("build", files[0], "--items", files[1], "--name", "shop", *QUICK)
    return Store.named("shop")
