"""With the stand-ins of tests/targets/test_npu.py for the card."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import ORCHESTRATE, is_running, orchestrate, started, wait_until

from orchestrator.targets.base import Device
from orchestrator.targets.device_locks import Lease

CARD = Device(None, "the card", {}, "npu-0")


def test_a_run_builds_then_waits_and_the_lock_dies_with_its_holder(copy, gate, server):
    holding, waiting = copy("holding"), copy("waiting")
    first, second = gate(holding), gate(waiting)
    second.open()
    with started("verify", holding, **server) as holder:
        wait_until(first.visitor)
        with started("verify", waiting, **server) as waiter:
            seen = []
            while "waiting for" not in "".join(seen[-1:]):
                seen.append(next(waiter.stderr))
            assert "build passed" in "".join(seen)
            assert f"Ascend910B4 (device 0), which process {holder.pid} of " in seen[-1]
            assert second.visitor() is None
            holder.kill()
            assert waiter.wait() == 0
    assert not is_running(first.visitor()[0])


def test_a_batch_spreads_over_the_visible_cards(copy, gate, server):
    tasks = [copy("a"), copy("b")]
    gates = list(map(gate, tasks))
    with started(
        "verify", *tasks, "--jobs", 2, "--json", ASCEND_RT_VISIBLE_DEVICES="4,6", **server
    ) as command:
        wait_until(lambda: all(each.visitor() for each in gates))
        cards = [each.visitor()[1] for each in gates]
        for each in gates:
            each.open()
        runs = json.loads(command.stdout.read())["runs"]
    assert sorted(cards) == ["4", "6"]
    assert [run["device"] for run in runs] == [f"Ascend910B4 (device {card})" for card in cards]


def test_another_card_is_free_and_exec_does_not_wait_for_itself(task, server, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_LOCK_DIR", str(server["ORCHESTRATE_LOCK_DIR"]))
    with Lease(CARD, print):
        assert orchestrate("verify", task, "--device", 1, **server).returncode == 0
    assert orchestrate("exec", "--", *ORCHESTRATE, "verify", task, **server).returncode == 0


def test_runs_below_a_holder_take_turns_while_it_lives(monkeypatch, tmp_path):
    monkeypatch.setenv("ORCHESTRATE_LOCK_DIR", str(tmp_path))

    def must_wait():
        with pytest.raises(SystemExit, match="waiting for"), Lease(CARD, sys.exit):
            pass

    with Lease(CARD, pytest.fail) as holder:
        ((name, value),) = holder.lent().items()
        monkeypatch.setenv(name, value)
        with Lease(CARD, pytest.fail):
            must_wait()
        with subprocess.Popen(["true"]) as ended:
            monkeypatch.setenv(name, value.replace(f" {os.getpid()} ", f" {ended.pid} "))
        must_wait()


def test_a_command_does_not_outlive_its_lock(server):
    with started("exec", "--", "sh", "-c", "echo $$; exec sleep 600", **server) as holder:
        command = int(holder.stdout.readline())
        holder.kill()
    wait_until(lambda: not is_running(command), 20)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
def test_users_exclude_each_other_whatever_their_umask(monkeypatch):
    code = """if True:
        import os, psutil, sys  # The other user may not be able to read this Python.
        from orchestrator.targets.base import Device
        from orchestrator.targets.device_locks import Lease
        os.setuid(int(sys.argv[1]))
        os.umask(0o077)
        with Lease(Device(None, "the card", {}, "npu-0"), lambda text: print(text, flush=True)):
            print("held", flush=True)
            sys.stdin.read()
        """

    def user(number):
        command = [sys.executable, "-c", code, str(number)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o1777)
        monkeypatch.setenv("ORCHESTRATE_LOCK_DIR", folder)
        with user(65534) as first:
            assert first.stdout.readline() == "held\n"
            with user(65533) as second:
                assert second.stdout.readline().startswith("waiting for the card")
                first.stdin.close()
                assert second.stdout.readline() == "held\n"


def test_a_wait_for_one_holder_ends_without_a_verdict(task, server, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_LOCK_DIR", str(server["ORCHESTRATE_LOCK_DIR"]))
    with Lease(CARD, pytest.fail):
        done = orchestrate("verify", task, "--json", ORCHESTRATE_LOCK_TIMEOUT=0.2, **server)
        command = orchestrate("exec", "--", "true", ORCHESTRATE_LOCK_TIMEOUT=0, **server)
    (finding,) = json.loads(done.stdout)["runs"][0]["findings"]
    assert (done.returncode, finding["kind"], command.returncode) == (3, "lock_timeout", 3)
    for message in (finding["message"], command.stderr):
        assert f"Ascend910B4 (device 0), which process {os.getpid()} of " in message
