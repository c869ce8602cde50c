"""The pages on the API and the table of costs against the headers, and the names that real kernels use."""

import re
import subprocess
from collections import defaultdict
from functools import cache

import pytest
from support import REPOSITORY, shared

from orchestrator.emulator.driver.vendor_names import our_words, vendor_names
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.toolchain import SOURCE_DIR
from orchestrator.model.chips import find_chip
from orchestrator.system import tools

PAGES = [REPOSITORY / "docs" / page for page in ("emulator-api.md", "emulator-library.md", "cube-api.md")]
ROWS = [row for page in PAGES for row in re.findall(r"^\|.*", page.read_text(), re.MULTILINE)]
LISTED = set(re.findall(r"`([\w.]+)`", " ".join(ROWS)))
STARTS = tuple(re.findall(r"`(\w+)\*`", " ".join(ROWS)))
"""Of the families of names that are listed with a star."""
INCLUDES = '#include "kernel_operator.h"\n#include "tiling/tiling_api.h"\n'


def compiler(option, source):
    command = [tools.host_compiler(), "-std=c++17", "-D__NPU_ARCH__=3510", "-I", SOURCE_DIR / "include"]
    command += ["-include", "emulator/builtins.h", option, "-x", "c++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


@cache
def expanded_headers():
    """The text of each header of include/ascendc, by its stem."""
    texts, header = defaultdict(str), None
    for line in compiler("-E", INCLUDES).stdout.splitlines():
        if line.startswith("# "):
            header = re.search(r"/include/ascendc/(\w+)", line)
        elif header:
            texts[header[1]] += line + "\n"
    return texts


def declared_functions():
    """Without those of Std, which the manual gives in a sentence, and those that have other pages."""
    texts = (
        text
        for header, text in expanded_headers().items()
        if header not in ("standard_library", "layout", "registers")
    )
    return set(re.findall(r"(?<!return)(?<=[\w>*&]) (\w+)\(", "".join(texts)))


def calls_on_the_vector_pipe():
    """By the names that traces give them. A new header counts until it is listed here."""
    elsewhere = {"allocator", "atomic", "cross_core", "debug", "pipe", "repeat", "sync", "system", "tensor"}
    elsewhere |= {"buffer_pool", "cube", "cube_registers", "registers", "vector_functions"}
    elsewhere |= {"ordered_cores", "scalar_atomics"}
    text = "".join(text for header, text in expanded_headers().items() if header not in elsewhere)
    names = set(re.findall(r'\{"(\w+)", site\}', text.replace('" "', "")))
    names = {
        name
        for name in names
        if not re.match(
            r"copy_\w*gm|set_(?!cmpmask)|SetPadValue|SetLoopModePara|GetRuntimeUBSize|dcci|trap|get_ctrl",
            name,
        )
    }
    return names - {"DataCopyPad", "Fill", "InitGlobalMemory", "InitOutput", "SetDeqScale"}


def test_listed_names_are_declared():
    members = {name[1:] for name in LISTED if name[0] == "."}
    uses = [f"using ::{name};" for name in LISTED if name[0] != "."]
    source = INCLUDES + "using namespace AscendC; namespace listed {" + "\n".join(uses) + "}"
    done = compiler("-fsyntax-only", source)
    assert done.returncode == 0, done.stderr
    assert members - declared_functions() == set()
    assert [
        start for start in STARTS if not any(name.startswith(start) for name in declared_functions())
    ] == []


def test_declared_functions_of_the_vendor_are_listed():
    vendors = {
        name
        for owner, _, name in (each.rpartition("::") for each in vendor_names())
        if owner in ("", *LISTED)
    }
    not_functions = {
        "AscendQuantConfig",
        "Barrier",
        "BinaryRepeatParams",
        "UnaryRepeatParams",
        "Print",
        "ResetPool",
    }
    unlisted = declared_functions() & vendors - {name.lstrip(".") for name in LISTED}
    assert {name for name in unlisted if not name.startswith(STARTS)} == not_functions


def test_names_that_cover_most_real_kernels_are_listed():
    facts = shared("facts/ascendc.md").read_text()
    groups = re.findall(r"^- (?:direct|all three pooled) .*\*\* \((?:adds )?(.*)\)$", facts, re.MULTILINE)
    names = set(", ".join(groups).split(", "))
    assert len(names) > 121
    assert names - LISTED == set()


def test_listed_names_are_never_taken_for_gaps():
    assert {name for name in LISTED if name[0] != "."} - our_words(SOURCE_DIR) == set()


def test_first_releases_are_the_vendors():
    rows = (re.findall(r"\| (\d\.\d) \|(.*)", row) for row in ROWS)
    stated = {
        name: release for row in rows for release, names in row for name in re.findall(r"`(\w+)`", names)
    }
    releases = {name: vendor_names()[name].release for name in LISTED & vendor_names().keys()}
    assert stated == {name: release for name, release in releases.items() if release != "8.5"}


@pytest.mark.parametrize("chip", ["dav-2201", "dav-3510"])
def test_every_call_on_the_vector_pipe_has_a_cost(chip):
    costs = costs_of(find_chip(chip)).instructions
    runtime = "".join(path.read_text() for path in SOURCE_DIR.glob("runtime/operations/*/*.cpp"))
    tallies = set(re.findall(r'"((?:register|thread):\w+|vector_function|(?:start_of_)?threads)"', runtime))
    assert {api for api in costs if not api.endswith("*")} == calls_on_the_vector_pipe() | tallies
    assert [api for api, cost in costs.items() if not 1 <= cost.wide_cycles <= cost.narrow_cycles] == []


@pytest.mark.parametrize("chip", ["dav-2201", "dav-3510"])
@pytest.mark.parametrize(
    ("call", "steps"),
    [
        ("Log", "Ln"),
        ("Silu", "Muls Exp Adds Div"),
        ("Sigmoid", "Muls Exp Adds Duplicate Div"),
        ("SwiGLU", "Muls Exp Adds Div Mul"),
        ("Tanh", "Mins Maxs Muls Exp Adds Adds Div"),
        ("RmsNorm", "Mul ReduceSum Muls Mul"),
        ("Sum", "WholeReduceSum"),
    ],
)
def test_a_call_of_the_library_is_no_cheaper_than_its_steps(chip, call, steps):
    costs = costs_of(find_chip(chip)).instructions
    for column in ("wide_cycles", "narrow_cycles", "steps"):
        assert getattr(costs[call], column) >= sum(getattr(costs[step], column) for step in steps.split())


def test_page_on_registers_lists_their_calls():
    page = (
        (REPOSITORY / "docs/registers.md").read_text().partition("## The calls")[2].partition("Each has")[0]
    )
    listed = set(re.findall(r"`(\w+)`", page))
    assert set(re.findall(r'"Reg::" "(\w+)"', expanded_headers()["registers"])) <= listed
    done = compiler("-fsyntax-only", INCLUDES + "".join(f"using AscendC::Reg::{name};" for name in listed))
    assert done.returncode == 0, done.stderr
