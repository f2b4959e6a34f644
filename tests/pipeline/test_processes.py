"""Builds in real processes: killed, doubled, orphaned and spread over a cluster."""

import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from core import exports
from core.data import panel
from core.engine import Engine
from core.pipeline import background, runner
from core.pipeline.built import Built
from core.pipeline.processes import in_helper_process
from core.pipeline.shards import over_shards, shards_of
from core.pipeline.stages import StageId

ROOT = Path(__file__).parents[2]
PATIENCE = 90
"""Seconds to wait for another process."""


def reopened(store):
    return Built(store, store.manifest())


def unbuilt(store, **plan):
    shutil.rmtree(store.folder / "built")
    return Built(store, store.update(lambda manifest: manifest.planning(**plan)))


def results(built):
    return {
        (stage, path.name): path.read_bytes()
        for stage in built.stages
        for path in built.path(stage).glob("*.npy")
    }


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def build_and_die(store, calls):
    """Killed at its `calls`-th touch of the cache: between, or in the middle of, writing stages."""

    def count(event, arguments):
        nonlocal calls
        touches_a_file = event in ("open", "os.rename", "os.mkdir", "os.remove")
        if touches_a_file and str(store.folder) in str(arguments[0]):
            calls -= 1
            if not calls:
                psutil.Process().kill()

    built = reopened(store)
    original = runner.Job.compute
    armed = []

    def arming(job):
        if not armed:
            armed.append(sys.addaudithook(count))
        return original(job)

    runner.Job.compute = arming
    runner.run_all(built, built.stages)


def test_a_build_killed_at_twenty_random_moments_resumes_to_the_same_result(store, engine):
    built = unbuilt(store)
    rng = random.Random(0)
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload(["core.pipeline.runner", "pandas", "pytest"])
    progress = []
    for _ in range(60):  # Some builds end before their moment comes.
        process = context.Process(target=build_and_die, args=(store, rng.randint(1, 42)))
        process.start()
        process.join(PATIENCE)
        hangs = process.is_alive()
        process.kill()
        assert not hangs and process.exitcode != 1
        if process.exitcode:
            progress.append(sum(map(built.has, built.stages)))
        else:
            assert results(built) == results(reopened(engine.store))
            shutil.rmtree(built.folder)
        if len(progress) == 20:
            break
    assert len(progress) == 20 and len(set(progress)) >= 4
    runner.run_all(built, built.stages)
    assert results(built) == results(reopened(engine.store))


def test_two_builds_at_once_share_the_work(store, engine, monkeypatch):
    unbuilt(store, embedders=())
    computed = []
    original = runner.Job.compute
    monkeypatch.setattr(
        runner.Job, "compute", lambda job: computed.append(job.stage.id) or original(job)
    )
    builds = [reopened(store) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda built: runner.run_all(built, built.stages), builds))
    assert sorted(computed) == sorted(builds[0].stages)
    assert results(builds[0]).items() <= results(reopened(engine.store)).items()


def workers():
    return [worker for worker in background._workers.values() if worker.poll() is None]


def test_one_worker_serves_every_tab_and_can_be_cancelled_and_resumed(store):
    built = unbuilt(store, backbones=("popular",), embedders=())
    assert [background.keep_building(built) for _ in range(3)] == [None] * 3
    assert len(workers()) == 1
    background.cancel(store)
    assert "cancelled" in background.keep_building(built) and not workers()
    background.resume(built)
    background.keep_building(built)
    until(lambda: not workers())
    assert all(map(built.has, built.stages))


DIES_IN_A_STAGE = """
import json, os, sys
with open(sys.argv[1], "w") as marker:
    json.dump([os.getpid(), 0, ""], marker)
os._exit(9)
"""


def test_a_stage_that_kills_its_worker_twice_fails_alone(store, monkeypatch):
    store.update(lambda manifest: manifest.planning(options={"svd": {"seed": 9}}))
    built = reopened(store)
    marker = built.path(StageId("backbone", "svd"), ".progress")
    command = [sys.executable, "-c", DIES_IN_A_STAGE, marker]
    monkeypatch.setattr(
        background, "_spawn", lambda *_: subprocess.Popen(command, stdout=subprocess.PIPE)
    )
    until(
        lambda: (
            background.keep_building(built) or not built.status(StageId("scores", "svd")).pending
        )
    )
    assert "killed twice" in built.status(StageId("scores", "svd")).note
    assert background.keep_building(built) is None
    assert built.status(StageId("scores", "ease")).state == "done"


SERVER = """
import time
from core.engine import Engine
from core.pipeline.store import Store
Engine(Store.named("planted")).keep_building()
time.sleep(300)
"""


def test_no_worker_outlives_a_killed_server(store):
    unbuilt(store, map=True)
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=ROOT) as server:
        try:
            until((store.folder / "built").exists)
            (worker,) = psutil.Process(server.pid).children()
        finally:
            server.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert not reopened(store).has(StageId("map", "hine"))


def test_a_helper_process_opens_the_same_stages(engine):
    assert in_helper_process(os.getpid) != os.getpid()
    assert (in_helper_process(Engine.vectors, engine, "hine") == engine.vectors("hine")).all()
    settings = engine.settings()
    weights = engine.forecast_weights(settings)
    in_use = engine.for_use(settings)
    assert (in_helper_process(Engine.forecast_weights, in_use, settings) == weights).all()


def test_users_outside_the_panel_get_the_same_lists(store, engine, monkeypatch):
    monkeypatch.setattr(panel, "PANEL", 30)
    unbuilt(store, backbones=("ease",))
    sampled = Engine(store)
    sampled.ensure_built(sampled.stages)
    assert sampled.panel_words == "a random 30 of 90 users"
    # Not `broaden`: its forecast is learned from the panel, and so differs with it.
    found = exports.all_lists(sampled, sampled.settings({"rule": "blend"}))
    expected = exports.all_lists(engine, engine.settings({"rule": "blend"}))
    assert found.select(["user", "item", "rank"]) == expected.select(["user", "item", "rank"])
    assert found["utility"].to_numpy() == pytest.approx(expected["utility"].to_numpy(), abs=1e-4)


@pytest.fixture
def cluster(monkeypatch):
    """The address of a scheduler on loopback, and its two workers' processes."""
    from distributed import LocalCluster

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_port=0
    ) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny"]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            local.wait_for_workers(2, timeout=PATIENCE)
            yield local.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait(PATIENCE)


def test_a_cluster_gives_identical_output_although_a_worker_is_killed(store, cluster, monkeypatch):
    address, (doomed, survivor) = cluster
    monkeypatch.setattr("core.pipeline.shards.SHARD", 6)
    local = unbuilt(store, backbones=("svd",))
    runner.run_all(local, local.stages)
    expected = results(local)
    shutil.rmtree(local.path(StageId("scores", "svd")))

    engine = Engine(store)
    engine.ensure_built(engine.stages, scheduler=address)
    assert results(reopened(store)) == expected
    settings = engine.settings()
    engine = engine.built_for_use(settings, scheduler=address)
    expected_lists = exports.all_lists(engine, settings)

    # After the first of 15 shards. Progress is reported in this thread, so no race can miss it.
    found = exports.all_lists(engine, settings, address, progress=lambda *_: doomed.kill())
    assert found == expected_lists
    assert doomed.wait(PATIENCE) != 0
    pids = over_shards(lambda _: os.getpid(), shards_of(np.arange(12)), scheduler=address)
    assert set(pids) == {survivor.pid}


COUNTS_THREADS = """
from core.pipeline.processes import leave_a_core
leave_a_core()
import torch
print(torch.get_num_threads())
"""


def test_commands_leave_a_core_free(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    command = [sys.executable, "-c", COUNTS_THREADS]
    threads = int(subprocess.check_output(command, cwd=ROOT, timeout=PATIENCE))
    assert threads <= max(1, os.cpu_count() - 1)
