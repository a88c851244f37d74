"""The protocol between a process and its child."""

import os
from pathlib import Path

import psutil
import pytest
from faults.processes import is_gone, running, until

from bioshift.errors import UserError
from bioshift.worker import process

pytestmark = pytest.mark.slow

WAIT = "faults.in_child:wait_for_removal"


@pytest.fixture(autouse=True)
def _children_find_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    yield
    process.end_idle()


def waiting_child(file):
    return psutil.Process(int(until(lambda: file.exists() and file.read_text())))


def test_progress_comes_before_the_result():
    seen = []
    assert process.call("faults.in_child:count", 3, report=seen.append) == {"steps": 3}
    assert seen == [0, 1, 2]


def test_a_long_text_goes_there_and_back():
    text = "α\n" * 500_000
    assert process.call("builtins:str", text) == text


def test_a_child_serves_like_calls_until_it_has_been_idle():
    first = process.call("os:getpid", idle_seconds=60)
    assert process.call("os:getpid", environment=os.environ | {"OMP_NUM_THREADS": "7"}) != first
    child = psutil.Process(first)
    assert process.call("os:getpid", idle_seconds=0.05) == first
    until(lambda: is_gone(child))


def test_a_nice_child_gives_way_once():
    assert [process.call("os:nice", 0, nice=True) for _ in range(2)] == [max(5, os.nice(0))] * 2


def test_a_user_error_keeps_its_words_and_has_no_traceback(capfd):
    with pytest.raises(UserError, match=r"^Two\nlines\.$"):
        process.call("faults.in_child:refuse", "Two\nlines.")
    assert not capfd.readouterr().err


@pytest.mark.parametrize("silent", [False, True])
def test_another_error_is_named_and_a_silent_child_prints_no_traceback(silent, capfd):
    with pytest.raises(UserError, match=r"ValueError.*report it"):
        process.call("builtins:int", "private", silent=silent)
    assert ("private" in capfd.readouterr().err) != silent


@pytest.mark.parametrize(
    ("function", "argument", "code"), [("sys:exit", 3, 3), ("signal:raise_signal", 9, -9)]
)
def test_a_death_gives_its_exit_code(function, argument, code):
    with pytest.raises(process.DiedError) as death:
        process.call(function, argument)
    assert death.value.args == (code,)


def test_a_library_neither_prints_answers_nor_reads_requests(capfd):
    assert process.call("faults.in_child:chatter") == ""
    output, errors = capfd.readouterr()
    assert not output and "from Python" in errors and "from C" in errors


def test_a_check_that_raises_kills_the_child(tmp_path):
    children = []

    def check():
        if (tmp_path / "pid").exists():
            children.append(waiting_child(tmp_path / "pid"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        process.call(WAIT, str(tmp_path / "pid"), check=check)
    assert is_gone(*children)


def test_a_child_ends_with_its_parent(tmp_path):
    script = "import sys; from bioshift.worker import process; process.call(*sys.argv[1:])"
    with running(WAIT, tmp_path / "pid", program=["-c", script]) as parent:
        child = waiting_child(tmp_path / "pid")
        parent.kill()
        until(lambda: is_gone(child))


def test_a_child_ends_if_its_parent_stops_within_a_request():
    with running(program=["-m", process.__name__], stdin=process.PIPE) as child:
        assert child.communicate('{"function": "os:get', timeout=60) == ("", "")


def test_a_detached_child_outlives_its_parent_and_leaves_its_error(tmp_path):
    file, log = tmp_path / "pid", tmp_path / "log"
    script = (
        "import sys, pathlib; from bioshift.worker import process; "
        "process.detach(*sys.argv[1:3], log=pathlib.Path(sys.argv[3]))"
    )
    with running(WAIT, file, log, program=["-c", script]) as parent:
        parent.wait(60)
    child = waiting_child(file)
    assert os.getsid(child.pid) == child.pid and not process.detached_error(log)
    file.unlink()
    until(lambda: is_gone(child))
    assert process.detached_error(log) == "It was removed."
