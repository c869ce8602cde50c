"""The command, from a new task to a verdict."""

import json
from xml.etree import ElementTree

import pytest
from support import ADD, KERNEL, edit, orchestrate, snapshot

BOTH = "ascend910b3,ascend950pr_9599"


def test_new_operator_passes_on_both_archs(tmp_path):
    made = orchestrate("new", "op", "--backend", "ascendc", "--op-name", "my_op", "--defaults", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    done = orchestrate("build-and-verify", "op", "--arch", BOTH, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout

    result, out = json.loads(done.stdout), tmp_path / "op" / ".orchestrate"
    assert result == json.loads((out / "result.json").read_text())
    assert (result["schema_version"], result["outcome"]) == (1, "ok")
    assert [(run["arch"], run["npu_arch"], run["target"]) for run in result["runs"]] == [
        ("ascend910b3", "dav-2201", "emulator"),
        ("ascend950pr_9599", "dav-3510", "emulator"),
    ]
    for run, cores, ub_bytes in zip(result["runs"], (40, 72), (196_608, 253_952), strict=True):
        assert (run["correctness"], run["error_source"], run["findings"], run["device"]) == (
            True,
            None,
            [],
            None,
        )
        assert {name: stage["status"] for name, stage in run["stages"].items()} == dict.fromkeys(
            ["lint", "build", "verify", "profile"], "passed"
        )
        metrics = run["metrics"]
        assert [metrics[key] for key in ("latency_us", "ref_latency_us", "speedup_vs_ref")] == [None] * 3
        assert metrics["num_cases"] == len(run["cases"]) == 18
        largest = next(case for case in run["cases"] if case["description"].startswith("float32[1000003]"))
        counts = largest["profile"]["counts"]
        assert (counts["gm_read_bytes"], counts["gm_write_bytes"]) == (8_000_024, 4_000_012)
        assert (counts["cores_used"], counts["cores_available"]) == (cores, cores)
        assert (counts["ub_peak_bytes"], counts["ub_capacity_bytes"]) == (6 * 4096 * 4, ub_bytes)
        assert f"seed {run['seed']}" in done.stderr

    assert len(ElementTree.parse(out / "junit.xml").findall(".//testcase")) == 36
    assert "ascend950pr_9599" in (out / "report.md").read_text()
    assert "ascend950pr_9599" in (out / "report.html").read_text()
    assert (out / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    ("replacement", "expected"),
    [
        (ADD.replace("Add", "Sub"), "output is wrong in 7 of 7 elements"),
        (ADD.replace("count", "count +"), "{file}:{line}: error: expected expression"),
        ("while (count > 0) {}", "{file}:{line}: error: Stopped after 3 s, while my_op_kernel was running"),
    ],
    ids=["arithmetic", "syntax", "endless loop"],
)
def test_spoiled_kernel_exits_1_and_says_why(task, replacement, expected):
    line = edit(task / KERNEL, ADD, replacement)
    done = orchestrate("build-and-verify", task, "--arch", BOTH, "--timeout", 3, "--seed", 1)
    assert done.returncode == 1
    assert expected.format(file=KERNEL, line=line) in done.stdout
    assert "profile skipped" in done.stdout
    assert "kernel_fail: 2 failed" in done.stdout


def test_out_leaves_the_task_untouched(task, tmp_path):
    before = snapshot(task)
    done = orchestrate("verify", task, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stdout
    assert snapshot(task) == before
    assert list(json.loads((tmp_path / "out/result.json").read_text())["runs"][0]["stages"])[-1] == "verify"


def test_build_is_not_a_pass(task):
    (task / "reference.py").unlink()
    done = orchestrate("build", task, "--arch", "dav-3510", "--json")
    (run,) = json.loads(done.stdout)["runs"]
    assert (done.returncode, run["outcome"], run["correctness"], run["cases"]) == (0, "ok", False, [])
    assert run["arch"] == "ascend950pr_9599"
    assert run["artifacts"]["library"].endswith("libmy_op_ops.so")


def test_worst_outcome_decides_and_one_failure_stops_nothing(task, stub_task):
    no_verdict = orchestrate("verify", task, "--arch", "310p3,910b3", "--json")
    assert no_verdict.returncode == 3
    first, second = json.loads(no_verdict.stdout)["runs"]
    assert (first["error_source"], first["findings"][0]["kind"]) == ("infra", "unsupported_arch")
    assert second["outcome"] == "ok"

    edit(task / KERNEL, ADD, "oops")
    failed = orchestrate("verify", task, stub_task, "--arch", "310p3,910b3", "--json")
    assert failed.returncode == 1
    outcomes = [run["outcome"] for run in json.loads(failed.stdout)["runs"]]
    assert outcomes == ["infra_fail", "kernel_fail", "infra_fail", "ok"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--arch", "ascend910c3"], "Did you mean ascend910b3"),
        (["--arch", ""], "Unknown arch"),
        (["--timeout", "0"], "above 0"),
        (["--seed", "-1"], "from 0 to"),
        (["--target", "cuda"], "Triton tasks only"),
        (["--kernel", "absent.py"], "no file absent.py"),
        (["--out", "/dev/null/out"], "Name another folder"),
        (["/no/such/task"], "does not exist"),
    ],
)
def test_bad_usage_exits_2(task, arguments, expected):
    done = orchestrate(
        "verify", "--json", *arguments[: len(arguments) // 2 * 2], task, *arguments[len(arguments) // 2 * 2 :]
    )
    assert done.returncode == 2
    assert expected in done.stderr
    assert "Traceback" not in done.stderr
    assert json.loads(done.stdout)["error"]["exit_code"] == 2
    assert not (task / ".orchestrate").exists()


def test_files_with_other_names(task, tmp_path):
    (task / "kernel.py").rename(task / "my_op_kernel.py")
    (task / "reference.py").rename(tmp_path / "my_op_ref.py")
    done = orchestrate("verify", task, "--kernel", "my_op_kernel.py", "--ref", tmp_path / "my_op_ref.py")
    assert done.returncode == 0, done.stdout


def test_awkward_folder_name(task):
    moved = task.rename(task.with_name("算子 $HOME's op"))
    line = edit(moved / KERNEL, ADD, "static int calls; ++calls; *(volatile int*)8 = 1;")
    done = orchestrate("verify", moved, LC_ALL="C")
    assert done.returncode == 1
    assert f"{KERNEL}:{line}: error: The process was killed by SIGSEGV" in done.stdout
    assert f"in Apply, called from {KERNEL}:" in done.stdout
    assert f"Not checked: stores to global variables (first at my_op_kernel.asc:{line})" in done.stdout
