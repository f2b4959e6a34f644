"""Machines unlike the one that runs the tests."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import core
from core.backbones import default_backbones
from core.data.dataset import Shape
from core.data.reading import values
from core.data.reading.raw import Cells
from core.errors import WundtError

ROOT = Path(__file__).parents[1]


def run_python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, timeout=120)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_one_core_of_many_gets_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    code = """
import os
os.cpu_count = lambda: 64
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from core.pipeline.processes import leave_a_core
leave_a_core()
print(os.environ["OMP_NUM_THREADS"])
"""
    assert int(run_python("-c", code)) == 1


def test_commands_run_where_no_kernel_can_be_cached(store):
    """As Numba finds it in a read-only container. Permissions would not stop root."""
    code = """
import sys
from numba.core.caching import CacheImpl
CacheImpl._locator_classes = []
import core.embeddings.graph, core.embeddings.skipgram
from core.cli import main
sys.argv = ["wundt", "export", "planted", "--help"]
main()
"""
    assert b"--lambda" in run_python("-c", code)


def test_output_is_utf_8_in_a_windows_code_page(store):
    output = run_python("-m", "core", "diagnose", "planted", PYTHONIOENCODING="cp1252")
    assert "λ" in output.decode("utf-8")


def test_a_gpu_that_fails_its_trial_leaves_training_to_the_cpu(monkeypatch):
    import torch

    from core.backbones.device import choose_device

    def unsupported(*_, **__):
        raise RuntimeError("no kernel image is available\nMore advice.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", unsupported)
    device, notes = choose_device()
    assert device.type == "cpu"
    assert notes == ("Trained on the CPU, because the GPU failed: no kernel image is available",)


def test_running_out_of_memory_is_not_blamed_on_the_ids():
    class TooLarge:
        type = pa.int8()

        def dictionary_encode(self):
            raise pa.ArrowMemoryError("malloc failed")

    with pytest.raises(MemoryError):
        values.ids(Cells(None, "user", TooLarge()))


def test_what_is_no_name_or_no_text_gets_a_message(engine):
    with pytest.raises(WundtError, match="None will not do as a name"):
        core.open_dataset(None)
    with pytest.raises(WundtError, match="not valid UTF-8"):
        engine.dataset.user_index("u\udcff")


@pytest.mark.parametrize(
    ("users", "items", "rated", "expected"),
    [
        (700, 9_000, True, "ease popular svd"),
        (1_900, 17_000, False, "ease popular ials"),
        (16_000, 10_000, True, "ease popular ials"),
        (32_500, 122_500, True, "ials popular"),
    ],
)
def test_the_default_backbones_suit_the_data(users, items, rated, expected):
    shape = Shape(users=users, items=items, rows=10 * users, has_ratings=rated)
    assert default_backbones(shape) == tuple(expected.split())
