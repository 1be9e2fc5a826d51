import os

from aitboard.store import processes
from aitboard.store.processes import Liveness, Process
from support.gits import ended_pid
from support.scripts import script


def test_without_proc_the_start_token_is_the_one_that_ait_writes(tmp_path, monkeypatch):
    script(tmp_path / "ps", 'test "$LC_ALL" = C && echo "Tue Aug  4 12:36:01 2026    "')
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with monkeypatch.context() as without_proc:
        without_proc.setattr(processes.os.path, "exists", lambda path: False)
        process = Process.of(os.getpid())
    assert process == Process(os.getpid(), "Tue_Aug_4_12:36:01_2026", "ps")


def test_inside_a_sandbox_with_its_own_process_ids_no_process_is_called_dead(monkeypatch):
    gone = Process(ended_pid())
    assert gone.liveness() is Liveness.DEAD
    monkeypatch.setenv("AITBOARD_PID_NAMESPACE", "pid:[1]")
    assert gone.liveness() is Liveness.UNKNOWN
