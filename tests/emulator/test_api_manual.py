"""docs/emulator-api.md against the headers, and against the names that real kernels use."""

import re
import subprocess

from support import REPOSITORY, shared

from orchestrator.emulator.driver.vendor_names import our_words, vendor_names
from orchestrator.emulator.toolchain import SOURCE_DIR
from orchestrator.system import tools

ROWS = re.findall(r"^\|.*", (REPOSITORY / "docs/emulator-api.md").read_text(), re.MULTILINE)
LISTED = set(re.findall(r"`([\w.]+)`", " ".join(ROWS)))
INCLUDES = '#include "kernel_operator.h"\n#include "tiling/tiling_api.h"\n'


def compiler(option, source):
    command = [tools.host_compiler(), "-std=c++17", "-D__NPU_ARCH__=3510", "-I", SOURCE_DIR / "include"]
    command += ["-include", "emulator/builtins.h", option, "-x", "c++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def declared_functions():
    names, is_ours = set(), False
    for line in compiler("-E", INCLUDES).stdout.splitlines():
        if line.startswith("# "):
            is_ours = "/include/ascendc/" in line
        elif is_ours:
            names.update(re.findall(r"(?<!return)(?<=[\w>*&]) (\w+)\(", line))
    return names


def test_listed_names_are_declared():
    members = {name[1:] for name in LISTED if name[0] == "."}
    uses = [f"using ::{name};" for name in LISTED if name[0] != "."]
    source = INCLUDES + "using namespace AscendC; namespace listed {" + "\n".join(uses) + "}"
    done = compiler("-fsyntax-only", source)
    assert done.returncode == 0, done.stderr
    assert members - declared_functions() == set()


def test_declared_functions_of_the_vendor_are_listed():
    vendors = {
        name
        for owner, _, name in (each.rpartition("::") for each in vendor_names())
        if owner in ("", *LISTED)
    }
    not_functions = {"Barrier", "BinaryRepeatParams", "UnaryRepeatParams", "Print"}
    assert declared_functions() & vendors - {name.lstrip(".") for name in LISTED} == not_functions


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
