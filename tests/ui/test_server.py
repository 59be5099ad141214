"""What only a real server shows: its settings, its visitors, and its death."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import genlab
from genlab.common.folders import APP
from genlab.runs.run import find_runs
from genlab.workspace.queue import JobQueue
from tests.helpers import QUICK, STORY_FILE, draft, wait_for
from tests.server import Visitor, serving

STREAMLIT_RUN = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    APP,
    "--server.headless=true",
    "--server.port",
)
pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("GENLAB_KILLS", "3")) // 2


def start_training(visitor, name, seconds):
    visitor.open("")
    visitor.upload(name, STORY_FILE.read_bytes())
    visitor.open("train")
    visitor.fill("number_input", "Seconds", double_value=seconds)
    visitor.press("Train")


def test_started_from_anywhere_it_is_private_and_quiet(home, tmp_path):
    with serving(home, command=STREAMLIT_RUN, cwd=tmp_path) as (url, process):
        listening = {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        with Visitor(url) as owner, Visitor(url, host="rebound.invalid") as stranger:
            owner.open("")
            stranger.open("models")
            assert owner.sees("A tiny GPT")
            assert stranger.sees("This genlab is private")
            assert not stranger.sees("All saved runs")
        for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP", "Cf-Connecting-Ip"):
            with Visitor(url, host="localhost", headers={header: "192.0.2.1"}) as tunnelled:
                tunnelled.open("models")
                assert tunnelled.sees("This genlab is private")


def test_visitors_keep_their_own_work_and_see_nobody_elses(home):
    with serving(home, command=STREAMLIT_RUN, GENLAB_SHARED="1") as (url, _):
        with Visitor(url) as first, Visitor(url) as second:
            start_training(first, "qzx-diary.txt", 60)
            start_training(second, "other.txt", 1)
            wait_for(lambda: second.update() or second.sees("Waiting behind 1 person: about"))
            second.press("Cancel")
            for page in ("", "vocabulary", "train", "generate", "compare", "models"):
                second.open(page)
                assert not second.sees("qzx")
        with Visitor(url, first.token) as returning:
            returning.open("train")
            assert returning.sees("qzx-diary")
            returning.fill("number_input", "Seconds", double_value=30)
            returning.press("Train")
            assert returning.sees("already have a job")


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_server_loses_nothing(run, home, seed):
    finished = genlab.load(run.folder).generate(seed=0).ids
    with serving(home) as (url, process), Visitor(url) as visitor:
        start_training(visitor, "novel.txt", 3)
        time.sleep(random.Random(seed).uniform(0, 6))
        workers = process.children()
        process.kill()
    try:
        with serving(home) as (url, _), Visitor(url) as visitor:
            visitor.open("train")
            visitor.follow()
            assert visitor.sees("Generate text")
        assert [each.progress().state for each in find_runs(home)] == ["finished"] * 2
        assert genlab.load(run.folder).generate(seed=0).ids == finished
        wait_for(lambda: not any(map(is_alive, workers)))
    finally:
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def test_a_waiting_run_is_trained_after_a_restart_with_no_visitor(home, monkeypatch):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    plan = draft(steps=2)
    run = plan.create(home / "run")
    JobQueue(home).join(run, plan.budget)
    with serving(home):
        wait_for(lambda: run.progress().state == "finished")
    assert run.checkpoint().steps == 2


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.skipif("GENLAB_INSTALLED" not in os.environ, reason="needs an installed wheel")
def test_an_installed_copy_is_whole_and_keeps_runs_out_of_site_packages(tmp_path):
    environment = Path(os.environ["GENLAB_INSTALLED"])
    script = environment / "bin" / "genlab"
    subprocess.run([script, "train", STORY_FILE, "--out", "run", *QUICK], cwd=tmp_path, check=True)
    assert subprocess.check_output([script, "generate", "run"], cwd=tmp_path).strip()

    app = script, "app", "--no-browser", "--port"
    places = {"GENLAB_HOME": "", "XDG_DATA_HOME": str(tmp_path / "data")}
    with (
        serving("", command=app, cwd=tmp_path, **places) as (url, process),
        Visitor(url) as visitor,
    ):
        assert {c.laddr.ip for c in process.net_connections()} == {
            "127.0.0.1"
        }  # it read its config
        for page in ("generate", "compare", "translate", "music"):
            visitor.open(page)
            assert visitor.sees("Demo: ")
        start_training(visitor, "novel.txt", 1)
        visitor.follow()
    assert [run.progress().state for run in find_runs(tmp_path / "data" / "genlab")] == ["finished"]
