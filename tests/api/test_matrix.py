"""Several archs in one command, in GitHub Actions, and under --watch."""

import json
import re
import signal
import subprocess
from xml.etree import ElementTree

from support import ORCHESTRATE, append, edit, orchestrate, wait_until
from tiny import build

from orchestrator import Options, build_tasks
from orchestrator.pipeline import building
from orchestrator.system import tools

ARCHS = "ascend950pr_9599,ascend910b3,ascend950pr_9589"
FAULT = "#if __NPU_ARCH__ == 3510\n#error 100% wrong, ::stop-commands::x\n#endif"


def test_one_archs_failure_stops_no_other(project):
    line = edit(project / "k.asc", "// here", FAULT) + 1
    (project.parent / "task.yaml").write_text(f"orchestrate: {{arch: [{ARCHS}]}}")
    done = orchestrate("build", project.parent)
    rows = re.findall(r"^    tiny +(\S+) +\S+ +emulator +(\w+) +(.*)$", done.stdout, re.MULTILINE)
    failed = ("FAILED", f"compile_error at ascendc_op/k.asc:{line}")
    assert done.returncode == 1
    assert {arch: tuple(rest) for arch, *rest in rows} == dict(
        zip(ARCHS.split(","), [failed, ("BUILT", "-"), failed], strict=True)
    )
    out = project.parent / ".orchestrate"
    assert [suite.get("failures") for suite in ElementTree.parse(out / "junit.xml").getroot()] == [
        "1",
        "0",
        "1",
    ]
    assert (out / "report.md").read_text().count("| `tiny` |") == 3


def test_github_gets_a_summary_and_annotations(project, tmp_path):
    line = edit(project / "k.asc", "// here", FAULT) + 1
    summary = tmp_path / "summary.md"
    summary.write_text("an earlier command's\n")
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": tmp_path, "GITHUB_STEP_SUMMARY": summary}
    done = orchestrate("build", project.parent, "--arch", ARCHS, "--json", **actions)
    assert len(json.loads(done.stdout)["runs"]) == 3
    stop, *_, resume, annotation = done.stderr.splitlines()
    assert resume == f"::{stop.removeprefix('::stop-commands::')}::"
    place = f"file=tiny/ascendc_op/k.asc,line={line}"
    title = "tiny%3A compile_error on ascend950pr_9599%2C ascend950pr_9589"
    assert annotation.startswith(f"::error {place},title={title}::100%25 wrong")
    assert summary.read_text().startswith(
        "an earlier command's\n# kernel_fail: 2 failed, 1 built\n\n| Task |"
    )


def test_watch_runs_again_on_each_save_and_survives_bad_input(project, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as stream:
        command = [*ORCHESTRATE, "build", project.parent, "--watch", "--out", project.parent / "out"]
        watcher = subprocess.Popen(command, stdout=stream, stderr=stream)
    saves = [
        lambda: append(project / "value.h", "#error"),
        lambda: (project.parent / "task.yaml").write_text("["),
        lambda: (edit(project / "value.h", "#error", ""), (project.parent / "task.yaml").unlink()),
        lambda: watcher.send_signal(signal.SIGTERM),
    ]
    try:
        for count, save in enumerate(saves, 1):
            wait_until(lambda count=count: log.read_text().count("Watching") == count, 120)
            save()
        assert watcher.wait(60) == 130
    finally:
        watcher.kill()
    assert re.findall(r"^(ok|kernel_fail|orchestrate: warning):", log.read_text(), re.MULTILINE) == [
        "ok",
        "kernel_fail",
        "orchestrate: warning",
        "ok",
    ]


def test_the_first_slow_build_without_ccache_suggests_it(project, monkeypatch, tmp_path):
    build(project)
    monkeypatch.setattr(tools, "ccache", lambda: None)
    monkeypatch.setattr(building, "_SLOW_BUILD_SECONDS", 0)
    monkeypatch.setattr(building, "cache_dir", lambda: tmp_path)
    events = []
    build_tasks(project.parent, Options(arch="910b3,950pr_9599"), listener=events.append)
    assert sum("ccache" in event.detail for event in events) == 1
