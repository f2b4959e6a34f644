"""Builds in real processes: killed, doubled, orphaned and spread over a cluster."""

import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import threading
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
from core.pipeline.processes import elsewhere
from core.pipeline.shards import over_shards

ROOT = Path(__file__).parents[2]


def unbuilt(store, **plan):
    shutil.rmtree(store.folder / "built")
    return Built(store, store.update(lambda manifest: manifest.planning(**plan)))


def results(built):
    return {
        (name, path.name): path.read_bytes()
        for name in built.stages
        for path in built.path(name).glob("*.npy")
    }


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def build_and_die(store, calls):
    """Killed at its `calls`-th touch of the cache: between, or in the middle of, writing stages."""

    def count(event, arguments):
        nonlocal calls
        if event in ("open", "os.rename", "os.mkdir", "os.remove") and str(store.folder) in str(
            arguments[0]
        ):
            calls -= 1
            if not calls:
                psutil.Process().kill()

    built = Built(store, store.manifest())
    original = runner.Job.compute
    armed = []

    def arming(job):
        if not armed:
            armed.append(sys.addaudithook(count))
        return original(job)

    runner.Job.compute = arming
    runner.run_all(built, built.stages)


def test_a_build_killed_at_twenty_random_moments_resumes_to_the_same_result(store, engine):
    built, rng = unbuilt(store), random.Random(0)
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload(["core.pipeline.runner", "pandas", "pytest"])
    progress = []
    while len(progress) < 20:
        process = context.Process(target=build_and_die, args=(store, rng.randint(1, 42)))
        process.start()
        process.join()
        assert process.exitcode != 1
        if process.exitcode:
            progress.append(sum(map(built.has, built.stages)))
        else:
            assert results(built) == results(engine.built)
            shutil.rmtree(built.folder)
    assert len(set(progress)) >= 4
    runner.run_all(built, built.stages)
    assert results(built) == results(engine.built)


def test_two_builds_at_once_share_the_work(store, engine, monkeypatch):
    unbuilt(store, embedders=())
    computed, original = [], runner.Job.compute
    monkeypatch.setattr(
        runner.Job, "compute", lambda job: computed.append(job.stage.name) or original(job)
    )
    builds = [Built(store, store.manifest()) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda built: runner.run_all(built, built.stages), builds))
    assert sorted(computed) == sorted(builds[0].stages)
    assert results(builds[0]).items() <= results(engine.built).items()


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


def test_a_stage_that_kills_its_worker_twice_fails_alone(store, monkeypatch):
    built = Built(
        store, store.update(lambda manifest: manifest.planning(options={"svd": {"seed": 9}}))
    )
    marker = built.path("backbone:svd", ".progress")
    dying = f"import os, pathlib; pathlib.Path({str(marker)!r}).write_text(f'[{{os.getpid()}}, 0, \"\"]'); os._exit(9)"
    monkeypatch.setattr(
        background, "_spawn", lambda **_: subprocess.Popen([sys.executable, "-c", dying], stdout=-1)
    )
    until(lambda: background.keep_building(built) or not built.status("scores:svd").pending)
    assert "killed twice" in built.status("scores:svd").note
    assert background.keep_building(built) is None and built.status("scores:ease").state == "done"


def test_no_worker_outlives_a_killed_server(store):
    unbuilt(store, map=True)
    server = (
        "import time; from core.pipeline import background, built, store; s = store.Store.named('planted');"
        "background.keep_building(built.Built(s, s.manifest())); print(flush=True); time.sleep(99)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", server], cwd=ROOT, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        (worker,) = psutil.Process(process.pid).children()
        until((store.folder / "built").exists)
        process.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert not Built(store, store.manifest()).has("map:hine")


def test_a_helper_process_opens_the_same_stages(engine):
    assert elsewhere(os.getpid) != os.getpid()
    assert (elsewhere(Built.vectors, engine.built, "hine") == engine.built.vectors("hine")).all()


def test_users_outside_the_panel_get_the_same_lists(store, engine, monkeypatch):
    monkeypatch.setattr(panel, "PANEL", 30)
    built = unbuilt(store, backbones=("ease",))
    runner.run_all(built, built.stages)
    sampled = Engine(built)
    assert sampled.panel_words == "a random 30 of 90 users"
    found, expected = (exports.all_lists(each.built, each.settings()) for each in (sampled, engine))
    assert found.select(["user", "item", "rank"]) == expected.select(["user", "item", "rank"])
    assert found["utility"].to_numpy() == pytest.approx(expected["utility"].to_numpy(), abs=1e-4)


def test_a_cluster_gives_identical_output_although_a_worker_is_killed(store, engine, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("core.pipeline.shards.SHARD", 6)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    local = unbuilt(store, backbones=("svd",))
    runner.run_all(local, local.stages)
    expected, settings = results(local), Engine(local).settings()
    for name in ("scores:svd", "distances:svd:hine"):
        shutil.rmtree(local.path(name))
    built = Built(store, store.manifest())

    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_port=0
    ) as cluster:
        address = cluster.scheduler_address
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            address,
            "--host=127.0.0.1",
            "--nthreads=1",
        ]
        quiet = ["--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        doomed, survivor = (
            subprocess.Popen([*command, *quiet], stderr=subprocess.DEVNULL) for _ in range(2)
        )
        try:
            cluster.wait_for_workers(2)
            runner.run_all(built, built.stages, scheduler=address)
            assert results(built) == expected

            def midway():
                until(
                    lambda: any(
                        worker.processing for worker in list(cluster.scheduler.workers.values())
                    )
                )
                doomed.kill()

            killer = threading.Thread(target=midway)
            killer.start()
            assert exports.all_lists(built, settings, address) == exports.all_lists(built, settings)
            killer.join()
            assert doomed.wait() != 0
            assert set(over_shards(lambda _: os.getpid(), np.arange(12), scheduler=address)) == {
                survivor.pid
            }
        finally:
            for worker in (doomed, survivor):
                worker.kill()
                worker.wait()


def test_commands_leave_a_core_free(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    code = "from core.pipeline.processes import *; leave_a_core(); import torch; print(torch.get_num_threads())"
    threads = int(
        subprocess.run(
            [sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True
        ).stdout
    )
    assert threads <= max(1, os.cpu_count() - 1)
