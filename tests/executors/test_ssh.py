import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import (
    ADD,
    DATA,
    KERNEL,
    REPOSITORY,
    add_settings,
    append,
    commit_all,
    edit,
    is_running,
    orchestrate,
    started,
    verdict_of,
    wait_until,
)

from orchestrator.targets.base import Device
from orchestrator.targets.device_locks import Lease


def remotely(host, command, *arguments, to="card", cwd=None):
    """The caller has no compiler, as a laptop may not."""
    return orchestrate(command, "--remote", to, *arguments, cwd=cwd, CXX="absent", **host.variables)


def runs_of(done):
    return json.loads(done.stdout)["runs"]


def test_the_verdict_is_the_same_as_here(host, task, copy):
    tasks = [task, copy("wrong", ADD.replace("Add", "Sub")), copy("broken", "error"), copy("pinned")]
    for each in tasks:
        commit_all(each)
    append(tasks[3] / "reference.py", "# looser")
    arguments = (*tasks, "--seed", 3, "--pinned", "HEAD", "--json")
    here = runs_of(orchestrate("build-and-verify", *arguments))
    done = remotely(host, "build-and-verify", *arguments, to=host.address)
    there = runs_of(done)
    assert list(map(verdict_of, there)) == list(map(verdict_of, here))
    assert [run["outcome"] for run in there] == ["ok", *["kernel_fail"] * 3]
    assert "[my_op ascend910b3] verify passed" in done.stderr
    assert "error" in Path(there[2]["artifacts"]["build_log"]).read_text()
    assert there[0]["artifacts"]["library"].startswith(f"{host.address}:/")
    ours, theirs = (Path(runs[0]["artifacts"]["timeline"]) for runs in (here, there))
    assert theirs.is_relative_to(Path(json.loads(done.stdout)["out_dir"]))
    assert f'"file":"{KERNEL}"' in theirs.read_text()
    assert ours.parts[-3:] == theirs.parts[-3:]
    assert "The whole launch" in Path(json.loads(done.stdout)["out_dir"], "report.html").read_text()


def test_only_changes_travel_and_paths_stay_paths(host, task):
    task = task.rename(task.with_name('算子 it\'s $(touch ran) "x"'))
    workdir = "my work/$HOME's `dir`; touch ran"
    (task / "ascendc_op/op_kernel/extra.h").write_text(f"// {os.urandom(8).hex()}")

    def verify():
        done = remotely(host, "verify", task, "--remote-workdir", f"~/{workdir}", "--json", to="behind")
        (run,) = runs_of(done)
        return run["outcome"], run["rebuilt_because"], done.stderr.partition("files sent: ")[2].split()[0]

    assert verify()[:2] == ("ok", "first build")
    assert verify() == ("ok", None, "0")
    edit(task / KERNEL, ADD, f"{ADD} // {os.urandom(8).hex()}")
    (task / "ascendc_op/op_kernel/extra.h").unlink()
    assert verify()[::2] == ("ok", "1")
    assert [path.name for path in (host.home / workdir).glob("*/task/ascendc_op/op_kernel/*.h")] == [
        "my_op_tiling.h"
    ]
    assert not list(host.home.rglob("ran"))


def test_cann_is_set_up_there_and_profiles_come_back(host, task, server, table):
    host.set_up(**server, STAND_IN_KERNEL_DETAILS=table)
    (run,) = runs_of(remotely(host, "build-and-verify", task, "--target", "auto", "--json"))
    assert (run["host"], run["device"], run["outcome"]) == ("card", "Ascend910B4 (device 0)", "ok")
    profiles = Path(run["artifacts"]["profile_dir"])
    assert profiles.is_relative_to(task / ".orchestrate")
    assert len(list(profiles.rglob("kernel_details.csv"))) == 4

    bench = ("--bench-file", "bench_my_op.py", "--operator-file", "kernel.py", "--target", "auto", "--json")
    folders = set()
    for _ in range(2):
        result = json.loads(
            remotely(host, "profile-bench", *bench, "--case-id", "float32-small", cwd=task).stdout
        )
        assert (result["outcome"], result["call"]["status"]) == ("ok", "timed")
        assert orchestrate("profile-report", "--profile-dir", result["profile_dir"]).returncode == 0
        folders.add(result["profile_dir"])
    assert len(folders) == 2
    assert remotely(host, "profile-bench", *bench, "--case-id", "absent", cwd=task).returncode == 2


def test_a_baseline_beside_the_task_travels_too(host, task, copy, server, table):
    host.set_up(**server, STAND_IN_KERNEL_DETAILS=table)
    copy("old")
    add_settings(task, "baselines: {replaces: ../old}")
    (run,) = runs_of(remotely(host, "accept", task, "--target", "auto", "--json"))
    assert {each["baseline"] for each in run["acceptance"]["performance"]} == {"replaces"}


def test_wheels_come_back_but_nothing_goes_into_the_task(host, task):
    (run,) = runs_of(remotely(host, "build", task, "--wheel", "--target", "emulator", "--json"))
    assert [str(path) for path in task.glob(".orchestrate/wheels/*")] == [run["artifacts"]["wheel"]]
    assert remotely(host, "build", task, "--in-place").returncode == 2
    append(task / "ascendc_op/CMakeLists.txt", "not CMake")
    assert remotely(host, "build", task, "--wheel", "--target", "emulator").returncode == 1
    assert list(task.glob(".orchestrate/wheels/*")) == []


def test_exec_runs_in_a_copy_that_keeps_what_it_built(host, task):
    script = 'test -f kernel.py && echo "$1" >> made; cat made; echo warning >&2; exit 7'
    remotely(host, "exec", "--", "sh", "-c", script, "sh", "a 'b", cwd=task)
    done = remotely(host, "exec", "--", "sh", "-c", script, "sh", "$c", cwd=task)
    assert (done.returncode, done.stdout, "warning\n" in done.stderr) == (7, "a 'b\n$c\n", True)
    assert not (task / "made").exists()


def test_exec_brings_back_its_profile(host, tmp_path):
    shutil.copy(DATA / "launching_program.asc", tmp_path / "main.asc")
    script = "bisheng --npu-arch=dav-2201 main.asc -o main && ./main copy:3:512:0; exit 7"
    done = remotely(
        host, "exec", "--profile", "prof", "--start", "cleared", "--", "sh", "-c", script, cwd=tmp_path
    )
    assert (done.returncode, f"profile-report {tmp_path / 'prof'}" in done.stderr) == (7, True), done.stderr
    report = json.loads(orchestrate("profile-report", tmp_path / "prof", "--format", "json").stdout)
    assert (report["launches"], report["estimate"]["start"]) == (3, "cleared")


def test_exec_copes_with_what_is_in_its_way(host, tmp_path):
    remotely(host, "exec", "--", "sh", "-c", "mkdir -p was-folder/made; touch was-file", cwd=tmp_path)
    (tmp_path / "was-file").mkdir()
    for name in ("was-folder", "was-file/new"):
        (tmp_path / name).write_text("x")
    assert remotely(host, "exec", "--", "cat", "was-folder", "was-file/new", cwd=tmp_path).stdout == "xx"


def test_exec_ends_when_nobody_reads_it_and_never_sends_the_home_folder(host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with started("exec", "--remote", "card", "--", "yes", **host.variables) as command:
        assert command.stdout.readline() == "y\n"
        command.stdout.close()
        assert command.wait(60) == 141
    done = orchestrate("exec", "--remote", "card", "--", "true", HOME=tmp_path, **host.variables)
    assert (done.returncode, "holds all your files" in done.stderr) == (2, True)


def test_ncu_capture_writes_its_file_here(host, tmp_path):
    shutil.copy(DATA / "ncu/dram_test.txt", tmp_path)
    (tmp_path / "ncu").write_text("#!/bin/sh\ncat dram_test.txt\n")
    (tmp_path / "ncu").chmod(0o755)
    arguments = ("--ncu-path", "./ncu", "--", "true")
    assert orchestrate("ncu-capture", "--out", "here.csv", *arguments, cwd=tmp_path).returncode == 0
    done = remotely(host, "ncu-capture", "--out", "there.csv", *arguments, cwd=tmp_path)
    assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text(), done.stderr


@pytest.mark.parametrize(("victim", "status"), [("ssh", 3), ("interrupt", 130), ("caller", -9)])
def test_an_ended_connection_leaves_no_process_and_no_held_device(
    host, task, gate, server, monkeypatch, victim, status
):
    host.set_up(**server)
    waiting = gate(task)
    with started(
        "verify", task, "--remote", "card", "--target", "auto", "--json", **host.variables
    ) as command:
        wait_until(waiting.visitor)
        remote = [waiting.visitor()[0]]
        while b"sshd" not in Path(f"/proc/{remote[-1]}/cmdline").read_bytes():
            remote.append(int(Path(f"/proc/{remote[-1]}/stat").read_text().rpartition(")")[2].split()[1]))
        if victim == "ssh":
            (ssh,) = subprocess.check_output(["pgrep", "-P", str(command.pid)]).split()
            os.kill(int(ssh), signal.SIGKILL)
            assert json.loads(command.stdout.read())["runs"][0]["findings"][0]["kind"] == "job_lost"
        else:
            os.killpg(command.pid, signal.SIGINT) if victim == "interrupt" else command.kill()
        assert command.wait() == status
    wait_until(lambda: not any(map(is_running, remote)), 20)
    monkeypatch.setenv("ORCHESTRATE_LOCK_DIR", str(server["ORCHESTRATE_LOCK_DIR"]))
    with Lease(Device(None, "the card", {}, "npu-0"), pytest.fail):
        pass


def test_an_unknown_host_key_is_never_accepted(host, task):
    host.known_hosts.write_text("")
    done = remotely(host, "build", task)
    assert (done.returncode, host.known_hosts.read_text()) == (3, "")
    assert "Host key verification failed" in done.stdout


def test_a_missing_or_different_orchestrator_is_explained(host, task, tmp_path):
    done = remotely(host, "build", task, "--remote-python", "~/no env/bin/python")
    assert done.returncode == 3
    assert "was not found on card" in done.stdout
    assert "-m pip install ./" in done.stdout
    assert "-m pip install ./" in remotely(host, "build", task, "--remote-python", "true").stdout

    other = shutil.copytree(REPOSITORY / "orchestrator", tmp_path / "other/orchestrator")
    append(other / "pipeline/stages.py", "# another commit")
    python = tmp_path / "python"
    # Without `site`, which would find the editable install first.
    folders = f"{other.parent}:{sysconfig.get_path('purelib')}"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={folders} exec {sys.executable} -S "$@"\n')
    python.chmod(0o755)
    done = remotely(host, "build", task, "--remote-python", python)
    assert (done.returncode, "card has the orchestrator 0." in done.stdout) == (3, True), done.stdout
    assert "--force-reinstall" in done.stdout


@pytest.mark.parametrize("address", ["-oProxyCommand=x", "a b", "host:0", "host:port", "user@", "$(x)"])
def test_an_address_is_never_an_option(task, address):
    done = orchestrate("build", task, f"--remote={address}", ORCHESTRATE_SSH="false")
    assert (done.returncode, "is not a remote host" in done.stderr) == (2, True)


def test_the_callers_side_needs_nothing_that_only_linux_has(host, tmp_path):
    code = """if True:
        import ctypes, os, select, sys
        class CDLL(ctypes.CDLL):
            prctl = None

        ctypes.CDLL = CDLL
        for name in ("sched_getaffinity", "waitid", "pidfd_open", "memfd_create", "O_PATH", "O_TMPFILE"):
            vars(os).pop(name, None)
        del select.epoll
        sys.modules["torch"] = None

        def refuse(event, arguments):
            assert event != "open" or not str(arguments[0]).startswith(("/proc", "/sys")), arguments

        sys.addaudithook(refuse)
        from orchestrator.cli import main
        for words in ("new op --defaults", "lint op", "build op --remote card", sys.argv[1]):
            assert main(words.split()) == 0, words
        """
    report = f"profile-report --profile-dir {shutil.copy(DATA / 'ncu/dram_test.txt', tmp_path / 'ncu.csv')}"
    subprocess.run(
        [sys.executable, "-c", code, report], cwd=tmp_path, env=os.environ | host.variables, check=True
    )


def test_a_sweep_runs_there_and_its_reports_come_back(host, make_task):
    task = make_task(launch="add[grid](x, y, out, n, BLOCK=TILE)", before="TILE = 4")
    done = remotely(host, "tune", task, "--sweep", "TILE=256", "--no-compile-check", "--json")
    best, present = json.loads(done.stdout)["combinations"]
    assert (best["values"], present["status"]) == ({"TILE": "256"}, "slower")
    assert json.loads(Path(best["out_dir"], "result.json").read_text())["runs"][0]["host"] == "card"
