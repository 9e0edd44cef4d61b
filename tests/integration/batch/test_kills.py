"""The coordinating process itself is stopped or killed."""

import signal
from pathlib import Path

import psutil
import pytest

from docparse.api.steps import ExitCode
from docparse.batch.journal import STRIKES_OF_A_CULPRIT
from tests.support.batch import (
    documents,
    last_report,
    parse,
    put,
    results,
    started,
    statuses,
    step,
    step_config,
    step_env,
)
from tests.support.faults import faulty, mend, parsed_pages
from tests.support.processes import wait_for

WORK = ("step", "work", "--report", "report.json")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("pages_before", [1, 30, 55, 90])
def test_sigkill_leaves_no_process_and_a_rerun_gives_the_files_of_a_clean_run(pages_before):
    # The smallest file is taken last and waits, so the run cannot end before the kill.
    put(documents(30, pages=2) | {"long.pdf": faulty("long", pages=40), "last.pdf": faulty("wait 1")})
    with started("parse", "in", "-o", "out", "--raw") as process:
        wait_for(lambda: len(parsed_pages()) >= pages_before, "pages")
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(children) >= 2
    wait_for(lambda: all(map(has_ended, children)), "the workers to end")
    assert not list(Path("tmp").iterdir())

    mend()
    assert parse() == parse(output="clean") == 0
    assert results() == results("clean")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_accounts_for_every_input(number):
    put(documents(3, pages=2) | {"last.pdf": faulty("wait 1")})
    with started("parse", "in", "-o", "out", "--raw") as process:
        wait_for(lambda: len(list(Path("out").glob("*/document.json"))) == 3, "three results")
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert sorted(statuses().values()) == ["failed not_reached", "parsed", "parsed", "parsed"]


def test_a_pod_saves_its_pages_on_sigterm_and_the_next_goes_on_from_them():
    put({"long.pdf": faulty("wait 35", pages=40)})
    step("plan", step_config())
    with started(*WORK, env=step_env(step_config()) | {"DOCPARSE_CPUS": "1"}) as pod:
        wait_for(lambda: len(parsed_pages()) == 35, "page 35")
        pod.terminate()
        assert pod.wait() == ExitCode.TERMINATED
    assert last_report().tally.documents == 0

    mend()
    _, report = step("work", step_config())
    assert sorted(number for _, number in parsed_pages()) == sorted([*range(1, 41), 35])
    assert sum(report.tally.stages["extract"].counts) == report.tally.page_total == 40
    parse(output="clean")
    assert results() == results("clean")


def test_retries_find_the_document_that_kills_the_pod_and_go_on_without_it():
    put(documents(4, pages=3) | {"poison.pdf": faulty("kill-pod 1", pages=2), "small.pdf": faulty("small")})
    step("plan", step_config())
    for _ in range(1 + STRIKES_OF_A_CULPRIT):
        with started(*WORK, env=step_env(step_config())) as pod:
            assert pod.wait() == -signal.SIGKILL
    with started(*WORK, env=step_env(step_config())) as pod:
        assert pod.wait() == 0
    _, final = step("finish", step_config())
    assert final.tally.counts == {"parsed": 5, "failed": 1}
    assert final.tally.page_total == 13
    assert statuses()["poison.pdf"] == "failed crashed"


def test_two_pods_on_one_shard_count_each_document_once():
    put(documents(20))
    step("plan", step_config())
    with started(*WORK, env=step_env(step_config())) as one, started(*WORK, env=step_env(step_config())) as other:
        assert one.wait() == other.wait() == 0
    assert step("finish", step_config())[1].tally.counts == {"parsed": 20}
    parse(output="clean")
    assert results() == results("clean")
