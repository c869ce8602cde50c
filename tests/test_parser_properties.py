"""Whatever our own parsers are given, they answer with a result or with an error that is meant for users."""

import contextlib
import json
import os
import struct
import traceback

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import DATA, shared

from orchestrator import OrchestratorError, render_profile
from orchestrator.build.arch_patch import find_arch_control, patch_arch
from orchestrator.emulator.driver.declarations import KERNEL_MARK
from orchestrator.emulator.driver.launches import RewriteError, Settings, rewrite_launches
from orchestrator.model.chips import find_chip
from orchestrator.profiling import merge_chrome_traces, report_profile
from orchestrator.profiling.ncu.output import parse_launches
from orchestrator.profiling.readers.blocks import read_blocks

IS_LONG = os.environ.get("HYPOTHESIS_PROFILE") == "long"
fuzzed = settings(
    max_examples=3000 if IS_LONG else 100,
    derandomize=not IS_LONG,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
ODD = [None, True, 0, -1, 1.5, 1e308, 10**30, "", "x", "NaN", "-1", "1e999", [], [0], [[]], {}, {"a": {}}]


def soup(*words):
    return st.lists(st.sampled_from(words), max_size=30).map("".join)


@st.composite
def spliced(draw, text, *words):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(words)) + text[start + draw(st.integers(0, 40)) :]
    return text


def spoiled(data, document):
    """A copy, in which one value at any depth is gone or of another kind."""
    if not (document and isinstance(document, dict | list)) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(st.sampled_from(ODD))
    copy = document.copy()
    key = data.draw(st.sampled_from(list(copy if isinstance(copy, dict) else range(len(copy)))))
    if data.draw(st.integers(0, 9)) == 9:
        del copy[key]
    else:
        copy[key] = spoiled(data, copy[key])
    return copy


def block(kind, payload):
    return struct.pack("<QBB", len(payload), kind, 0) + b"ZZ" + payload


@fuzzed
@given(st.lists(st.tuples(st.integers(2, 15), st.binary(max_size=40)), min_size=1, max_size=5), st.data())
def test_blocks_come_back_whole_or_not_at_all(tmp_path, blocks, data):
    path, whole = tmp_path / "visualize_data.bin", b"".join(block(*each) for each in blocks)
    path.write_bytes(whole)
    assert [(each.type, whole[each.offset :][: each.size]) for each in read_blocks(path)] == blocks
    path.write_bytes(damaged := data.draw(spliced(whole, b"", b"\xff" * 8, b"\0", b"\1")))
    with contextlib.suppress(OrchestratorError):
        assert all(0 <= each.size <= len(damaged) - each.offset for each in read_blocks(path))


@fuzzed
@given(st.data())
def test_a_real_recording_with_one_odd_value(tmp_path, data):
    blocks = read_blocks(shared("profiles/opprof-bin-mix/visualize_data.bin"))
    contents = [(each.type, each.json()) for each in blocks if each.type != 1]
    odd = data.draw(st.integers(0, len(contents) - 1))
    contents[odd] = (contents[odd][0], spoiled(data, contents[odd][1]))
    path = tmp_path / "visualize_data.bin"
    path.write_bytes(b"".join(block(kind, json.dumps(content).encode()) for kind, content in contents))
    with contextlib.suppress(OrchestratorError):
        assert render_profile(report_profile(path))


GLOBAL = f"__attribute__((annotate({KERNEL_MARK}))) "
CPP = (
    *(
        GLOBAL,
        "void k(",
        "int a",
        "template <class T> ",
        'extern "C" ',
        "k<<<",
        ">>>",
        "1, 0, s",
    ),
    *("operator", "__attribute__", '\n# 7 "a.asc"\n', 'R"x(', ')x"', *"(){}[]<>,;\n\"'\\ "),
)
KERNEL = f'extern "C" {GLOBAL}void k(int a) {{\n}}\nvoid f() {{ k<<<1, 0, s>>>(2); }}\nint last;\n'


@fuzzed
@given(soup(*CPP) | spliced(KERNEL, "", *CPP))
@example(KERNEL.replace("__attribute__", "other"))
def test_the_launch_rewriter_moves_no_line(text):
    with contextlib.suppress(RewriteError):
        rewritten = rewrite_launches(text, "/toolchain", Settings(2201))
        assert rewritten.count("\n") == text.count("\n")
        assert rewritten == text or "<<<" in text or KERNEL_MARK in text


CMAKE = (
    *("--npu-arch=", "--npu-arch ", "set(", "NPU_ARCH ", "SOC_VERSION ", "dav-2201", "Ascend910B3", "${V}"),
    *("-DCMAKE_ASC_ARCHITECTURES=", "#[[", "]]", "\r\n", "算", *'"#\\) '),
)


@fuzzed
@given(soup(*CMAKE).map(lambda text: text.encode("gbk")))
def test_the_arch_patch_changes_values_only(text):
    first, second = find_chip("910b3"), find_chip("950pr_9599")
    patched = patch_arch(text, first)
    assert patch_arch(patched, first) == patched
    assert patch_arch(patched, second) == patch_arch(text, second)
    assert all(patched.count(mark) == text.count(mark) for mark in (b"\r\n", b"${V}", b'"', b")", b"\xcb"))
    find_arch_control({"CMakeLists.txt": text})


@pytest.mark.parametrize("name", ["dram_test.txt", "dram_test_page_raw.txt", "dram_test_units_auto.txt"])
@fuzzed
@given(st.data())
def test_ncu_output(tmp_path, name, data):
    words = ("", '","', '"', "\n", "\r", "\0", "nan", "1e999", "9" * 400, "-", ",", ".", "n/a", "/", "²")
    text = data.draw(spliced((DATA / "ncu" / name).read_text(), *words))
    (tmp_path / "ncu.csv").write_text(text)
    with contextlib.suppress(OrchestratorError):
        values = [value for launch in parse_launches(text, "ncu") for value in launch.metrics.values()]
        json.dumps(values, allow_nan=False)
        assert render_profile(report_profile(tmp_path / "ncu.csv"))


OUTER = {"name": "MegaKernel", "ph": "X", "cat": "kernel", "pid": 7, "tid": 2, "ts": "100.030", "dur": 50}
FRAMEWORK = {"traceEvents": [OUTER | {"args": {"Task Type": "AI_VECTOR_CORE"}}]}
INNER = {"name": "task", "ph": "X", "cat": "MegaKernelInternal", "pid": 0, "tid": 0, "ts": 1.0, "dur": 0.5}
CYCLES = {
    "traceEvents": [INNER | {"args": {"invocation_id": 0, "core_type": "AIV", "block_id": 3}}],
    "megaKernelCycleTrace": {"schemaVersion": 1, "rank": 0, "invocations": [{"invocationId": 0}]},
}


@fuzzed
@given(st.data())
def test_traces_merge_into_json_that_keeps_the_frameworks_events(tmp_path, data):
    traces = [FRAMEWORK, CYCLES]
    assert len(merge_chrome_traces(*traces, tmp_path / "merged.json")["traceEvents"]) > 1
    odd = data.draw(st.integers(0, 1))
    traces[odd] = spoiled(data, traces[odd])
    paths = [tmp_path / "framework.json", tmp_path / "cycles.json"]
    for path, trace in zip(paths, traces, strict=True):
        path.write_text(json.dumps(trace))
    # This function's own error is ValueError, which is not to be confused with Python's.
    merged, refusal = FRAMEWORK, None
    try:
        merged = merge_chrome_traces(*paths, tmp_path / "merged.json")
    except ValueError as error:
        refusal = traceback.extract_tb(error.__traceback__)[-1].line
    assert refusal is None or refusal.startswith("raise ValueError(")
    json.dumps(merged, allow_nan=False)
    assert odd == 0 or merged["traceEvents"][:1] == FRAMEWORK["traceEvents"]


@fuzzed
@given(st.data())
def test_a_timeline(tmp_path, data):
    text = json.dumps(spoiled(data, FRAMEWORK["traceEvents"] * 2))
    text = data.draw(st.just(text) | spliced(text, "", "},", "]", '"', "\\"))
    (tmp_path / "trace_view.json").write_text(text)
    with contextlib.suppress(OrchestratorError):
        assert render_profile(report_profile(tmp_path, timeline=True))
