import json
import signal
import sys
from pathlib import Path

import pytest
from ray_nodes import isolated, running_cluster
from support import ADD, append, is_running, orchestrate, started, verdict_of, wait_until

from orchestrator import Options, build_tasks
from orchestrator.executors.ray_placement import pieces_of
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.task.model import load_task

pytest.importorskip("ray")

B3, B4 = ({"CPU": 1, "NPU": 1, f"accelerator_type:Ascend910{name}": 1} for name in ("B3", "B4"))


def on(cluster, *arguments):
    return started(*arguments, "--ray", cluster.address, "--json", before=cluster.inside, **cluster.variables)


def node_of(pid):
    return Path(f"/proc/{pid}/environ").read_bytes().partition(b"NODE_NUMBER=")[2][:1]


def test_a_private_cluster_gives_the_same_verdicts_and_stays_on_loopback(task, copy, gate, tmp_path):
    tasks = [task, copy("wrong", ADD.replace("Add", "Sub"))]
    waiting = gate(task)
    # Python's audit hook sees the addresses that a process of Ray looks up or connects to.
    (tmp_path / "sitecustomize.py").write_text(f"""if True:
        import sys
        def record(event, arguments):
            if event in ("socket.connect", "socket.getaddrinfo"):
                address = arguments[event == "socket.connect"]
                with open({str(tmp_path / "addresses")!r}, "a") as log:
                    print(address[0] if isinstance(address, tuple) else address, file=log)
        sys.addaudithook(record)
        """)
    arguments = ("build-and-verify", *tasks, "--arch", "910b3,950pr_9599", "--seed", 3, "--json")
    with started(*arguments, "--ray", "local", before=isolated(), PYTHONPATH=tmp_path) as command:
        wait_until(waiting.visitor)
        tables = [Path(f"/proc/{command.pid}/net/{name}") for name in ("tcp", "tcp6")]
        rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()]
        listening = {row[1].partition(":")[0][-8:] for row in rows if row[3] == "0A"}
        assert listening == {"0100007F"} or not isolated()
        waiting.open()
        there = json.loads(command.stdout.read())["runs"]
    here = json.loads(orchestrate(*arguments).stdout)["runs"]
    assert list(map(verdict_of, there)) == list(map(verdict_of, here))
    assert [run["outcome"] for run in there] == ["ok", "ok", "kernel_fail", "kernel_fail"]
    assert all(Path(run["artifacts"]["verify_log"]).is_relative_to(task / ".orchestrate") for run in there)
    assert all(Path(run["artifacts"]["timeline"]).is_relative_to(task / ".orchestrate") for run in there[:2])
    contacted = {line for line in (tmp_path / "addresses").read_text().split() if not line.startswith("/")}
    assert contacted <= {"127.0.0.1", "localhost", "::1"}


def test_work_lost_with_a_node_is_retried_and_a_crash_is_not(copy, gate, tmp_path):
    tasks = [copy(name) for name in ("a", "b", "c", "crashing")]
    gates = list(map(gate, tasks[:2]))
    append(
        tasks[3] / "kernel.py",
        f"""
        import os
        with open({str(tmp_path / "crashes")!r}, "a") as log:
            log.write("x")
        os.abort()
        """,
    )
    with running_cluster({}, {}) as cluster, on(cluster, "verify", *tasks, "--jobs", 2) as command:
        wait_until(lambda: all(each.visitor() for each in gates))
        (doomed,) = [each for each in gates if node_of(each.visitor()[0]) == b"1"]
        pid = doomed.visitor()[0]
        cluster.kill_the_last_node()
        wait_until(lambda: not is_running(pid), 60)
        for each in gates:
            each.open()
        runs = json.loads(command.stdout.read())["runs"]
    assert [(run["task"], run["outcome"]) for run in runs] == [
        (str(each), "kernel_fail" if each.name == "crashing" else "ok") for each in tasks
    ]
    assert doomed.visitor()[0] != pid
    assert (tmp_path / "crashes").read_text() == "x"


def test_cards_are_matched_and_what_no_node_has_fails_at_once(task, copy, gate, server):
    broken, later, held = copy("broken", "error"), copy("later"), gate(task)
    with running_cluster({}, B4 | {"CPU": 2}, **server) as cluster:
        with on(cluster, "verify", task, "--target", "auto") as holder:
            wait_until(held.visitor)
            assert (node_of(held.visitor()[0]), held.visitor()[1]) == (b"1", "0")
            # Its only card is held, and compiling needs none.
            with on(cluster, "verify", broken, "--target", "npu", "--arch", "dav-2201,910b3") as other:
                built, unserved = json.loads(other.stdout.read())["runs"]
            assert (built["arch"], built["findings"][0]["kind"]) == ("ascend910b4", "compile_error")
            assert "accelerator_type:Ascend910B3" in unserved["findings"][0]["message"]
            holder.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_running(held.visitor()[0]), 60)

        held.open()
        with on(cluster, "verify", task, "--target", "auto") as command:
            (run,) = json.loads(command.stdout.read())["runs"]
        assert (run["outcome"], run["device"]) == ("ok", "Ascend910B4 (device 0)")

        stranded = gate(later)
        with on(cluster, "verify", later, "--target", "npu") as command:
            wait_until(lambda: stranded.visitor())
            cluster.kill_the_last_node()
            assert "No node of the cluster has" in command.stdout.read()
        assert command.returncode == 3


@pytest.mark.parametrize(
    ("variables", "cards"),
    [
        ({"ASCEND_RT_VISIBLE_DEVICES": "4,6"}, ["4", "6"]),
        ({"RAY_EXPERIMENTAL_NOSET_ASCEND_RT_VISIBLE_DEVICES": "1"}, ["0", "1"]),
    ],
)
def test_each_piece_takes_the_card_that_ray_gave_it(copy, gate, server, variables, cards):
    tasks = [copy("a"), copy("b")]
    gates = list(map(gate, tasks))
    with (
        running_cluster(B4 | {"CPU": 2, "NPU": 2}, **server | variables) as cluster,
        on(cluster, "verify", *tasks, "--target", "npu", "--jobs", 2) as command,
    ):
        wait_until(lambda: all(each.visitor() for each in gates))
        seen = [each.visitor()[1] for each in gates]
        for each in gates:
            each.open()
        runs = json.loads(command.stdout.read())["runs"]
    assert sorted(seen) == cards
    assert [run["device"] for run in runs] == [f"Ascend910B4 (device {card})" for card in seen]


def test_losing_the_head_is_no_verdict(task, gate, monkeypatch):
    monkeypatch.setenv("RAY_gcs_rpc_server_reconnect_timeout_s", "3")
    waiting = gate(task)
    with running_cluster({}) as cluster, on(cluster, "verify", task) as command:
        wait_until(waiting.visitor)
        cluster.kill_the_last_node()
        (run,) = json.loads(command.stdout.read())["runs"]
    assert (command.returncode, run["findings"][0]["kind"]) == (3, "job_lost")


def test_a_cluster_that_is_not_there_is_no_verdict(task):
    with started("build", task, "--ray", "127.0.0.1:1", before=isolated()) as command:
        assert "Cannot join the Ray cluster" in command.stdout.read()
    assert command.returncode == 3


def test_without_ray_the_extra_is_named(task, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    (run,) = build_tasks(task, Options(ray="127.0.0.1:1")).runs
    assert "pip install ray" in run.findings[0].hint


@pytest.mark.parametrize(
    ("stage", "options", "nodes", "expected"),
    [
        ("verify", {}, [{"CPU": 1}], [("ascend910b3", {"CPU"})]),
        ("verify", {}, [B4, B3], [("ascend910b3", {*B3})]),
        ("verify", {}, [B4], [("ascend910b4", {*B4})]),
        ("verify", {}, [{"CPU": 1, "NPU": 8}], [(None, {"CPU", "NPU"})]),
        ("verify", {"target": "emulator"}, [B4], [("ascend910b3", {"CPU"})]),
        ("verify", {"target": "cuda"}, [B4], [(None, {"CPU", "GPU"})]),
        ("build", {"arch": "950pr_9599"}, [B4], [("ascend950pr_9599", {*B4} - {"NPU"})]),
    ],
)
def test_what_a_piece_asks_of_ray(task, stage, options, nodes, expected):
    job = TaskJob(task=load_task(task), label="op", stages=(stage,), options=Options(**options), fresh_seed=0)
    assert [(piece.job.options.arch, {*piece.needs}) for piece in pieces_of(job, nodes)] == expected
