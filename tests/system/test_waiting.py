import json
import os
from pathlib import Path

import pytest
from support import orchestrate

from orchestrator import InfraError, build_tasks
from orchestrator.system import waiting
from orchestrator.system.locks import locked


def test_a_build_gives_up_on_a_held_workspace_and_works_once_it_is_free(task):
    with locked(Path(build_tasks(task).runs[0].artifacts["workspace"]), "it", pytest.fail):
        done = orchestrate("build", task, "--json", ORCHESTRATE_LOCK_TIMEOUT=0.1)
    (finding,) = json.loads(done.stdout)["runs"][0]["findings"]
    assert (done.returncode, finding["kind"]) == (3, "lock_timeout")
    assert f"this task's workspace, which process {os.getpid()} of " in finding["message"]
    assert orchestrate("build", task, ORCHESTRATE_LOCK_TIMEOUT=0).returncode == 0


def test_the_limit_starts_anew_with_each_holder(tmp_path, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_LOCK_TIMEOUT", "10")
    lock, clock = tmp_path / "lock", [0]
    lock.touch()
    monkeypatch.setattr(waiting, "_POLL_SECONDS", 0)
    monkeypatch.setattr(waiting.time, "monotonic", lambda: clock[0])

    def take():
        clock[0] += 1
        if clock[0] in (9, 18, 27):
            os.utime(lock, (clock[0], clock[0]))

    with pytest.raises(InfraError, match="Gave up after 10 s"):
        waiting.wait_for(take, {lock: "it"}, print)
    assert clock == [37]
    with pytest.raises(InfraError, match="Gave up after 10 s"):
        waiting.wait_for(take, {lock: "it"}, print)
    assert clock == [39], "a holder that was given up on is not waited for again"


@pytest.mark.parametrize("text", ["soon", "-1", "nan"])
def test_a_bad_limit_is_refused_before_anything_waits(task, text):
    done = orchestrate("build", task, ORCHESTRATE_LOCK_TIMEOUT=text)
    assert (done.returncode, f"ORCHESTRATE_LOCK_TIMEOUT={text} is not a time" in done.stderr) == (2, True)
