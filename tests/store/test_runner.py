import pytest

from aitboard.store.processes import Liveness, Process
from aitboard.store.runner import Command, NotInstalled, ProgramError, ProgramTimedOut
from support.waiting import wait_for


def test_a_program_gets_its_input_folder_and_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "x")
    script = 'cat; pwd -P; echo "${SECRET-unset} $ADDED"; echo oh >&2; exit 3'
    result = Command(["sh", "-c", script], tmp_path, {"SECRET": None, "ADDED": "y"}).run(30, b"in\n")
    assert (result.code, result.text, result.cause) == (3, f"in\n{tmp_path.resolve()}\nunset y", "oh")


def test_a_program_that_outlasts_its_limit_ends_with_all_that_it_started(tmp_path):
    with pytest.raises(ProgramTimedOut, match="the build did not finish in 1 s"):
        Command(["sh", "-c", "tail -f /dev/null & echo $! > pid; wait"], tmp_path, name="the build").run(1)
    wait_for(lambda: Process(int((tmp_path / "pid").read_text())).liveness() is Liveness.DEAD)


def test_a_failure_to_start_names_its_cause(tmp_path):
    with pytest.raises(NotInstalled, match="no-such-program is not installed"):
        Command(["no-such-program"]).run(30)
    with pytest.raises(ProgramError, match=r"sh could not be started.*gone"):
        Command(["sh"], tmp_path / "gone").run(30)
    with pytest.raises(ProgramError, match="NUL"):
        Command(["sh", "a\0b"]).run(30)
