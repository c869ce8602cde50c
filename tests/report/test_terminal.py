import io
import subprocess
import sys

import pytest

from orchestrator.model.events import Event
from orchestrator.model.findings import Caller, Finding
from orchestrator.report.markdown import render_markdown
from orchestrator.report.progress import TerminalProgress
from orchestrator.report.terminal import print_summary

from . import samples

EVENTS = [
    Event("my_op ascend910b3", "build", "started"),
    Event("my_op ascend910b3", "build", "progress", "[1/3] k.asc"),
    Event("my_op ascend910b3", "build", "note", "the cache is cold"),
    Event("my_op ascend910b3", "build", "passed", seconds=1.5),
    Event("my_op ascend910b3", "verify", "failed", "[bold]2 cases[/]", seconds=0.3),
]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    return Terminal()


def summary(*runs, stream=None):
    stream = stream or io.StringIO()
    print_summary(samples.result_of(*runs), stream)
    return stream.getvalue()


def test_two_archs_of_thirty_cases_fit_one_screen():
    text = summary(samples.passed(), samples.passed(arch="ascend950pr_9599"))
    assert "PASSED  my_op ascend910b3" in text
    assert "PASSED  my_op ascend950pr_9599" in text
    assert "30 passed" in text
    assert "seed 1234" in text
    assert "/tasks/my_op/.orchestrate/report.html" in text
    assert len(text.splitlines()) <= 32
    assert max(map(len, text.splitlines())) <= 100


def test_the_emulator_is_named_and_shows_counts_but_no_latency():
    text = summary(samples.passed())
    assert "emulator (CPU, no NPU)" in text
    assert all(figure in text for figure in ("32.0 MiB", "16.0 MiB", "96.0/192 KiB", "40/40", "93%"))
    assert " us" not in text


def test_a_device_shows_latency_against_the_reference():
    text = summary(samples.timed_on_npu())
    assert "Ascend910B3 (device 0)" in text
    assert all(figure in text for figure in ("66.00 us", "65.50 to 66.50", "99.00 us", "1.50x"))
    assert "emulator" not in text


def test_a_case_without_a_kernel_says_so():
    run = samples.passed()
    del run.cases[2:]
    text = summary(run)
    assert "no kernel ran" in text
    assert "costliest" not in text


def test_a_mismatch_says_how_many_where_and_what():
    text = summary(samples.mismatch())
    assert "81,920 of 163,841 elements wrong; at [2048] expected 1.5, got nan" in text
    assert "8 failed, 21 passed, 1 skipped" in text
    assert "profile skipped" in text
    assert "and 5 more errors of kind mismatch" in text
    assert "/out/verify.log" in text
    assert "/out/build.log" not in text


def test_a_compile_error_reads_like_a_compilers_and_is_not_repeated_per_arch():
    text = summary(samples.compile_error(), samples.compile_error(arch="ascend950pr_9599"))
    line = "ascendc_op/op_kernel/my_op_kernel.asc:42: error: expected ';' before '}' token [compile_error]"
    assert text.count(f"\n{line}\n") == 1
    assert "hint: Fix the first error first." in text
    assert "the same as for my_op ascend910b3" in text


def test_callers_follow_the_message_in_every_report():
    run = samples.compile_error()
    callers = (Caller(function="Sync", file="k.asc", line=28), Caller(function="Run", file="k.asc", line=40))
    run.findings = [Finding(kind="flag_misuse", message="Bad id.", file="k.asc", line=8, callers=callers)]
    calls = ["in Sync, called from k.asc:28", "in Run, called from k.asc:40"]
    assert "\n    ".join(["k.asc:8: error: Bad id. [flag_misuse]", *calls]) in summary(run)
    assert "\n".join(calls) in render_markdown(samples.result_of(run))


def test_a_build_is_not_called_a_pass():
    text = summary(samples.built())
    assert "BUILT" in text
    assert "PASSED" not in text
    assert "/cache/libmy_op_ops.so" in text


def test_a_long_message_keeps_its_start_and_its_end():
    run = samples.compile_error()
    run.findings = [Finding(kind="crash", message="\n".join(f"frame {n}" for n in range(100)))]
    text = summary(run)
    assert "error: frame 0" in text
    assert "frame 99" in text
    assert "[81 more lines in the reports]" in text


@pytest.mark.parametrize("on_terminal", [False, True])
def test_long_paths_are_never_wrapped(terminal, on_terminal):
    path = "/a long folder" * 30
    run = samples.compile_error(artifacts={"build_log": path})
    text = summary(run, stream=terminal if on_terminal else None)
    assert path in text
    assert ("\x1b[" in text) == on_terminal


def test_an_ascii_stream_gets_escapes_instead_of_a_crash():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    print_summary(samples.result_of(samples.compile_error(name="算子")), stream)
    assert rb"\u7b97\u5b50" in stream.buffer.getvalue()


def test_progress_on_a_pipe_is_plain_lines():
    stream = io.StringIO()
    with TerminalProgress(stream) as progress:
        for event in EVENTS:
            progress(event)
    assert stream.getvalue().splitlines() == [
        "[my_op ascend910b3] build started",
        "[my_op ascend910b3] note: the cache is cold",
        "[my_op ascend910b3] build passed in 1.5 s",
        "[my_op ascend910b3] verify failed in 0.3 s: [bold]2 cases[/]",
    ]


def test_progress_on_a_terminal_spins_and_leaves_stdout_alone(terminal):
    stdout = sys.stdout
    with TerminalProgress(terminal) as progress:
        for event in EVENTS:
            progress(event)
        assert sys.stdout is stdout
    text = terminal.getvalue()
    assert "build [1/3] k.asc" in text
    assert "[bold]2 cases[/]" in text
    assert "started" not in text
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l"), "the cursor stays hidden"


def test_a_pipe_loads_neither_rich_nor_jinja():
    script = (
        "import sys, orchestrator.report.terminal, orchestrator.report.progress as p\n"
        "with p.TerminalProgress(sys.stderr) as progress: progress(p.Event('r', 's', 'started'))\n"
        "print(sorted({'rich', 'jinja2', 'polars', 'torch'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"
