"""Uploads on the disk, the process that reads them, and the steps that it takes."""

import os
import uuid

import pytest

from core import intake
from core.data.reading import ReadOptions, Sources
from core.data.split import Split
from core.errors import WundtError
from core.pipeline.plans import Request
from core.pipeline.spool import Spool, remove_abandoned
from core.pipeline.store import Store

ROWS = [f"u{n % 5},i{n % 7},{'view' if n % 3 else 'purchase'}" for n in range(30)]
LOG = "\n".join(["who,item,event", *ROWS]).encode()


@pytest.fixture
def spool(cache):
    spool = Spool()
    yield spool
    spool.clear()


@pytest.mark.parametrize(
    "name", ["../../up.csv", r"C:\..\up.csv", "/tmp/up.csv", "..", "a\0b:c", "é" * 300]
)
def test_an_upload_stays_in_its_spool_until_it_is_replaced_or_cleared(spool, cache, name):
    spool.put("items", "first.csv", b"old")
    spool.put("items", name, b"text")
    (path,) = [path for path in spool.folder.rglob("*") if path.is_file()]
    assert path == spool.files["items"].resolve()
    assert path.read_bytes() == b"text"
    spool.clear()
    assert list((cache / ".uploads").iterdir()) == []


def test_only_the_spools_of_ended_servers_are_removed(spool):
    spool.put("items", "mine.csv", b"text")
    left = spool.folder.with_name("left")
    left.mkdir()
    left.with_suffix(".lock").touch()
    remove_abandoned()
    assert not left.exists()
    assert spool.files["items"].exists()


def test_work_is_done_elsewhere_and_once_and_a_killed_process_is_replaced(spool):
    spool.warm_up(uuid.uuid4)
    assert spool.run(os.getpid) != os.getpid()
    first = spool.result(uuid.uuid4)
    with pytest.raises(WundtError, match="lack of memory"):
        spool.result(os._exit, 1)
    assert spool.result(uuid.uuid4) == first
    assert spool.run(uuid.uuid4) != first


def test_files_are_parsed_once_and_split_once(spool, monkeypatch):
    calls = []

    def count(module, name):
        work = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.append(name) or work(*given))

    count(intake.reading, "read")
    count(intake.imports, "prepare")
    spool.put("interactions", "log.csv", LOG)
    options = ReadOptions(interactions={"roles": {"who": "user"}})
    files = intake.DataFiles(spool.folder, Sources(**spool.files), options)
    split = Split(min_history=2)
    assert files.contents().summary["rows"] == 30
    rehearsal = files.rehearse(split)
    assert rehearsal.shape.rows + rehearsal.held_out == 30
    manifest = files.keep(Store.named("new"), Request(split=split.model_dump()), replace=False)
    assert manifest.sources == ("log.csv",)
    assert calls == ["read", "prepare"]


def test_choices_about_an_earlier_file_hold_where_they_fit(spool):
    spool.put("interactions", "log.csv", LOG)
    earlier = ReadOptions(
        interactions={"roles": {"who": "user", "stars": "rating"}, "file": "march.csv"},
        events={"view": "ignore", "cart": "liked"},
    )
    files = intake.DataFiles(spool.folder, Sources(**spool.files), earlier)
    _, previews = files.previews()
    assert previews["interactions"].roles == {"who": "user", "item": "item", "event": "event"}
    assert files.contents().summary["rows"] == 10
