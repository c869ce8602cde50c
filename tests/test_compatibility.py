"""What worked with a release still works. scripts/record_interface.py made each folder of data/released."""

import argparse
import functools
import json
import math
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import Literal

import msgspec
import pytest
import yaml
from declarations import read_declarations
from support import DATA, REPOSITORY, append, commit_all, edit, environment_with, git, orchestrate

from orchestrator import Options, Result, build_and_verify, new_task, verify_tasks
from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, READING_OUTPUTS_VARIABLE, read_device_log
from orchestrator.emulator.toolchain import SOURCE_DIR
from orchestrator.model.chips import find_chip
from orchestrator.profiling import report_profile
from orchestrator.system import tools
from orchestrator.targets.emulator import EmulatorTarget

RECORDER = argparse.Namespace(**runpy.run_path(str(REPOSITORY / "scripts/record_interface.py")))
RELEASES = sorted((DATA / "released").iterdir())
# For each backend: the file that holds the kernel, its template, and how a comment starts there.
KERNELS = {
    "ascendc": ("ascendc_op/op_kernel/*.asc", "ascendc_direct_invoke/ascendc_op/op_kernel/*.asc.jinja", "//"),
    "ttx": ("kernel.py", "triton_ttx/kernel.py.jinja", "#"),
}
# The releases whose emulator builds must run, each with the arch that it is tried on.
EMULATOR_RELEASES = {"180f019": "dav-2201", "6284faa": "dav-3510", "6021791": "dav-2201"}
# These differ from a release's, and runtime/earlier_releases.cpp translates them.
TRANSLATED_TYPES = {"pipe_t", "HardEvent", "KernelLaunch", "Wide"}
# A release's fields that today's struct has in the same bytes.
CHANGED_FIELDS = {
    "bool allocated": ["Space space"],
    "int line": ["int line", "unsigned int callers"],
    "uint32_t[13] unused": [
        *(
            f"unsigned int {part}{size}"
            for part in ("outMax", "split", "reduce")
            for size in ("M", "K", "Size")
        ),
        *(f"unsigned int {name}" for name in ("rangeM", "tailM", "tailSplitSize", "tailReduceSize")),
    ],
    # The runtime reads none of the later ones.
    "DataFormat dataFormat": [
        "DataFormat dataFormat",
        "unsigned char originalShapeDim",
        "uint32_t[8] originalShape",
    ],
}


def breaks(recorded, current):
    found = []
    for thing, facts in recorded.items():
        now = current.get(thing, [])
        lost = [fact for fact in facts if fact not in now and not fact.startswith("requires ")]
        demanded = [fact for fact in now if fact not in facts and fact.startswith("requires ")]
        found += [f"{thing} no longer: {fact}" for fact in lost] + [
            f"{thing} now: {fact}" for fact in demanded
        ]
    return found


def differences(stored, current, path=""):
    """Where a document lacks a key of the stored one, or has another value. It may have more keys."""
    if isinstance(stored, dict) and isinstance(current, dict):
        pairs = [(f"{path}.{key}", value, current.get(key, ...)) for key, value in stored.items()]
    elif isinstance(stored, list) and isinstance(current, list) and len(stored) == len(current):
        pairs = [(f"{path}[{index}]", value, current[index]) for index, value in enumerate(stored)]
    else:
        return [] if stored == current else [path]
    return [place for inner, old, new in pairs for place in differences(old, new, inner)]


@functools.cache
def interface_of(release):
    return yaml.safe_load((release / "interface.yaml").read_text())


def unpack(patch, folder):
    git(folder, "init", "-q")  # Inside another repository, `git apply` would leave out every file.
    git(folder, "apply", patch)
    return folder


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=KERNELS)
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def stored_result(release, backend):
    return json.loads((release / f"{backend}.result.json").read_text())


@pytest.fixture(scope="module")
def judged(release, backend, tmp_path_factory):
    """Today's result for the stored task, as it was before any test changed it."""
    task = unpack(release / f"{backend}.patch", tmp_path_factory.mktemp(backend))
    return build_and_verify(task, Options(seed=1))


@pytest.fixture(autouse=True)
def _what_the_backend_needs(request):
    if "judged" in request.fixturenames and request.getfixturevalue("backend") == "ttx":
        request.getfixturevalue("compiler")


@pytest.mark.parametrize("section", RECORDER.SECTIONS)
def test_the_interface_is_kept(section):
    current = RECORDER.grouped(RECORDER.SECTIONS[section]())
    recorded = {folder.name: interface_of(folder) for folder in RELEASES}
    # A section may be younger than a release, but not than all of them.
    found = {name: breaks(whole[section], current) for name, whole in recorded.items() if section in whole}
    assert found
    assert found == {name: [] for name in found}


def test_no_recorded_section_is_passed_over(release):
    assert interface_of(release).keys() <= RECORDER.SECTIONS.keys()


def test_a_stored_task_passes_unchanged(judged, stored_result):
    (run,), (stored,) = judged.runs, stored_result["runs"]
    assert (run.outcome, run.correctness, run.findings) == ("ok", True, [])
    assert [case.description for case in run.cases] == [case["description"] for case in stored["cases"]]
    assert run.judged_against == stored["judged_against"]


def test_todays_result_has_every_key_of_the_stored_one(judged, stored_result):
    def keys(document):
        return RECORDER.grouped(RECORDER.facts_of_json("result.json", document))

    assert breaks(keys(stored_result), keys(json.loads(judged.to_json()))) == []


def test_a_stored_result_decodes_whole(stored_result):
    decoded = msgspec.convert(stored_result, Result)
    assert differences(stored_result, json.loads(decoded.to_json())) == []


def test_a_stored_launch_log_gives_the_same_report(release):
    report = report_profile(release / "launches.jsonl").to_json().replace(str(release), "/home/user")
    assert differences(json.loads((release / "launches.report.json").read_text()), json.loads(report)) == []


def test_a_stored_wheel_runs(release, tmp_path):
    code = """
import torch, torch_npu
from my_op_ops import ModelNew
print(ModelNew()(torch.tensor([1.0, 2.0]).half().npu(), torch.tensor([10.0, 20.0]).half().npu()).tolist())
"""
    done = orchestrate(
        "exec", "--", sys.executable, "-c", code, cwd=unpack(release / "wheel.patch", tmp_path)
    )
    assert (done.returncode, done.stdout) == (0, "[11.0, 22.0]\n"), done.stderr


@pytest.fixture(scope="module", params=EMULATOR_RELEASES)
def old_emulator(request, tmp_path_factory):
    """The headers and the compiler driver of a release, in a folder that has its name."""
    commit = request.param
    command = ["git", "-C", REPOSITORY, "archive", f"{commit}:orchestrator/emulator"]
    archive = subprocess.run([*command, "include", "driver", "torch_npu/include"], capture_output=True)
    if archive.returncode != 0:
        pytest.skip(f"this clone lacks the released commit {commit}")
    folder = tmp_path_factory.mktemp(commit, numbered=False)
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="module")
def runtime():
    return EmulatorTarget().environment(print).toolchain_root


@functools.cache
def kernel_declarations(emulator):
    headers = ["emulator/builtins.h", "kernel_operator.h", "acl/acl.h", "tiling/tiling_api.h"]
    # "sce" is in ascemu, AscendC and platform_ascendc.
    return read_declarations(headers, [emulator / "include"], "sce", "acl", "pipe_t", "NpuArch")


def test_the_runtime_has_every_function_that_a_release_declares(old_emulator, runtime):
    folder = old_emulator / "torch_npu/include"
    folders = [folder, old_emulator / "include", tools.torch_dir() / "include"]
    of_torch = read_declarations(sorted(folder.rglob("*.h")), folders, "_npu").functions
    of_kernels = kernel_declarations(old_emulator).functions
    assert len(of_kernels) > 100
    assert any("OpCommand" in symbol for symbol in of_torch)
    libraries = [runtime / "lib64/libascend_emulator.so", runtime / "python/torch_npu/lib/libtorch_npu.so"]
    exported = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True).split()
    ours = {symbol for symbol in of_kernels | of_torch if not symbol.startswith("_ZNSt")}
    assert ours - set(exported) == set()


def test_what_a_release_passes_to_the_runtime_keeps_its_fields_and_numbers(old_emulator):
    old, new = kernel_declarations(old_emulator), kernel_declarations(SOURCE_DIR)
    crossing = old.types_that_cross() - TRANSLATED_TYPES
    assert {"Local", "DType", "Function", "aclrtMemcpyKind"} <= crossing
    structs = {
        name: [now for part in old.structs[name] for now in CHANGED_FIELDS.get(part, [part])]
        for name in crossing & old.structs.keys()
        if old.structs[name] != new.structs.get(name)
    }
    enums = {name: old.enums[name] for name in crossing & old.enums.keys()}
    assert differences(structs, new.structs) == []
    # That one has taken the vendor's number. The runtime neither takes nor returns it.
    assert set(differences(enums, new.enums)) <= {".SocVersion.ASCEND910_93"}


def test_a_program_that_a_release_built_runs_on_todays_runtime(old_emulator, runtime, tmp_path):
    source, program, log = DATA / "released_kernels.asc", tmp_path / "program", tmp_path / "log"
    chip = find_chip(EMULATOR_RELEASES[old_emulator.name])
    (old_emulator / "lib64").symlink_to(runtime / "lib64")
    driver = [sys.executable, "-S", "-m", "driver", old_emulator, tools.host_compiler()]
    has_hooks = (old_emulator / "driver/hooks.py").exists()
    if has_hooks:
        # It also takes clang and the host's include folders, as today's does.
        driver += shlex.split((runtime / "bin/bisheng").read_text().splitlines()[-1])[:2]
    subprocess.run(
        [*driver, f"--npu-arch={chip.npu_arch}", source, "-o", program], cwd=old_emulator, check=True
    )

    variables = EmulatorTarget().chip_variables(chip) | {
        DEVICE_LOG_VARIABLE: log,
        READING_OUTPUTS_VARIABLE: 1,
    }
    output = subprocess.check_output([program], env=environment_with(variables), text=True, timeout=300)
    printed = {name: list(map(float, values)) for name, *values in map(str.split, output.splitlines())}
    assert printed.pop("vector_cores") == [chip.vector_cores]
    formulas = {
        "arithmetic": lambda x: x * x + 1,
        "casts": lambda x: x / 2,
        "selection": lambda x: x if x < 9 else -1,
        "reduction": lambda x: sum(range(64)),
        "library": math.sin,
        "local_references": lambda x: 63 - x,
        "local_pointers": lambda x: 3 * x,
        "listed_addresses": lambda x: x + 7,
        "global_pointers": lambda x: -x,
        "own_order": lambda x: 2 * x,
    } | dict.fromkeys(["cross_core_flags", "polled_reference", "scalar_cache", "faulty"], float)
    assert printed == {
        name: pytest.approx(list(map(formula, range(64))), abs=1e-5) for name, formula in formulas.items()
    }
    reported = read_device_log(log)
    lines = source.read_text().splitlines()
    # Such a release tells the runtime more: that kernels state no type, and that the poll has no flush.
    seen_with_hooks = (
        {"host_function_in_kernel", "kernel_type_unfit", "scalar_read_stale"} if has_hooks else set()
    )
    others = [each for each in reported.findings if "FAULT" not in lines[each.line - 1]]
    assert {each.kind for each in others} == seen_with_hooks
    assert [each.kind for each in reported.findings if each not in others] == ["pipe_hazard"]
    is_unchecked = any(note.startswith("Not checked: raw pointers, references") for note in reported.notes)
    assert is_unchecked != has_hooks


def test_an_updated_task_passes(release, backend, judged, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    task, history = Path(judged.runs[0].task), tmp_path / "history"  # In its old place, it is already built.
    kernel, template, comment = KERNELS[backend]

    # A clone may lack the released commit. What it rendered is the stored task, so that stands in for it.
    history.mkdir()
    unpack(release / f"{backend}.patch", history)
    commit_all(history)
    answers = yaml.safe_load((task / ".copier-answers.yml").read_text())
    origin = {"_src_path": str(history), "_commit": git(history, "rev-parse", "HEAD")}
    (task / ".copier-answers.yml").write_text(yaml.safe_dump(answers | origin))
    (kernel,) = task.glob(kernel)
    kernel.write_text(f"{comment} Mine.\n{kernel.read_text()}")
    commit_all(task)

    git(history, "rm", "-qr", ".")
    shutil.copytree(REPOSITORY / "templates", history / "templates", symlinks=True)
    shutil.copy(REPOSITORY / "copier.yml", history)
    append(next(history.glob(f"templates/{template}")), f"{comment} New in the template.\n")
    commit_all(history)
    subprocess.run([sys.executable, "-m", "copier", "update", "--defaults", "--quiet", task], check=True)

    given = {name: answer for name, answer in answers.items() if not name.startswith("_")}
    assert differences(given, yaml.safe_load((task / ".copier-answers.yml").read_text())) == []
    assert kernel.read_text().endswith(f"\n{comment} New in the template.\n")
    (run,) = verify_tasks(task).runs
    assert (run.outcome, run.correctness, run.findings) == ("ok", True, [])

    # But for those two lines, it is the task that today's templates give.
    edit(kernel, f"{comment} Mine.\n", "")
    edit(kernel, f"\n{comment} New in the template.\n", "")
    fresh = new_task(tmp_path / "fresh", backend=backend, dtypes=answers["dtypes"])
    stale = [
        name for name in fresh.files if (task / name).read_text() != (fresh.directory / name).read_text()
    ]
    assert stale == [Path(".copier-answers.yml")]


def compared(facts_of, old, new):
    return breaks(*(RECORDER.grouped(facts_of("it", each)) for each in (old, new)))


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (lambda a, b=1, *, c=2: 0, None),
        (lambda a, b=1, d=3, *, c=2, e=4: 0, None),
        (lambda a=0, b=1, c=2: 0, None),
        (lambda a, b=1: 0, "no longer: takes c by name"),
        (lambda z, b=1, *, c=2: 0, "no longer: takes a by name"),
        (lambda a, d=3, b=1, *, c=2: 0, "no longer: takes b at 1"),
        (lambda a, *, b=1, c=2: 0, "no longer: takes b at 1"),
        (lambda a, /, b=1, *, c=2: 0, "no longer: takes a by name"),
        (lambda a, b=5, *, c=2: 0, "no longer: b defaults to 1"),
        (lambda a, b, *, c=2: 0, "now: requires b"),
        (lambda a, b=1, *, c=2, d: 0, "now: requires d"),
    ],
)
def test_which_changes_break_a_function(new, broken):
    found = compared(RECORDER.facts_of_function, lambda a, b=1, *, c=2: 0, new)
    assert f"it {broken}" in found if broken else found == []


def test_a_name_that_is_gone_breaks_and_a_new_one_does_not():
    old, new = (RECORDER.grouped(RECORDER.facts_of_function(name, lambda a: 0)) for name in ("old", "new"))
    assert "old no longer: is callable" in breaks(old, new)
    assert breaks(old, old | new) == []


@pytest.mark.parametrize(
    ("fields", "broken"),
    [
        ({"size": int | None, "state": Literal["on", "off", "idle"], "more": str}, []),
        ({"state": Literal["on", "off"]}, [".size is int"]),
        ({"bytes": int, "state": Literal["on", "off"]}, [".size is int"]),
        ({"size": str, "state": Literal["on"]}, [".size is int", ".state may be off"]),
    ],
)
def test_which_changes_break_a_type_that_a_function_returns(fields, broken):
    def function_returning(name, fields):
        @dataclass
        class Outer:
            parts: list[make_dataclass(name, fields.items())]

        def function() -> Outer: ...

        return function

    old = function_returning("Part", {"size": int, "state": Literal["on", "off"]})
    found = compared(RECORDER.facts_of_function, old, function_returning("Renamed", fields))
    assert found == [f"it().parts[] no longer: {fact}" for fact in broken]


def test_an_error_keeps_its_bases_and_its_exit_code():
    def error(base, code):
        return type("Error", (base,), {"exit_code": code, "__init__": lambda self, message: None})

    assert compared(RECORDER.facts_of_class, error(LookupError, 2), error(KeyError, 2)) == []
    assert compared(RECORDER.facts_of_class, error(LookupError, 2), error(Exception, 3)) == [
        "it no longer: is caught as LookupError",
        "it no longer: exits 2",
    ]


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({"--new": {}, "--mode": {"choices": "abc"}, "tasks": {"nargs": "*"}, "more": {"nargs": "?"}}, None),
        ({"--out": None, "-o --out": {"required": True}}, None),
        ({"--json": None}, "no longer: --json takes 0"),
        ({"--json": None, "--as-json": {"action": "store_true"}}, "no longer: --json takes 0"),
        ({"--json": {}}, "no longer: --json takes 0"),
        ({"--mode": {"choices": "a"}}, "no longer: --mode may be b"),
        ({"--out": {"required": True, "choices": "a"}}, "no longer: --out may be anything"),
        ({"tasks": {}}, "no longer: argument 1 takes many"),
        ({"script": {"nargs": "+"}, "tasks": {}}, "no longer: argument 1 takes many"),
        ({"--mode": {"choices": "ab", "required": True}}, "now: requires --mode"),
        ({"more": {}}, "now: requires argument 2"),
    ],
)
def test_which_changes_break_a_command(changes, broken):
    def parser_with(arguments):
        parser = argparse.ArgumentParser()
        command = parser.add_subparsers().add_parser("run")
        for names, settings in arguments.items():
            if settings is not None:
                command.add_argument(*names.split(), **settings)
        return parser

    old = {
        "script": {},
        "tasks": {"nargs": "+"},
        "--json": {"action": "store_true"},
        "--mode": {"choices": "ab"},
        "--out": {"required": True},
    }
    found = compared(RECORDER.facts_of_parser, parser_with(old), parser_with(old | changes))
    assert f"it run {broken}" in found if broken else found == []


def test_which_changes_break_a_document_or_a_setting():
    def struct(*fields, **options):
        return msgspec.defstruct("Keys", [("a", int, 0), *fields], kw_only=True, **options)

    assert compared(RECORDER.keys_of, struct(), struct(("b", int))) == []
    assert "it no longer: .a is int" in compared(RECORDER.keys_of, struct(), struct(rename="upper"))
    assert compared(RECORDER.keys_of, struct(), struct(omit_defaults=True)) == [
        "it no longer: .a is never left out"
    ]
    assert compared(RECORDER.settings_of, struct(), struct(("b", int, 0))) == []
    assert compared(RECORDER.settings_of, struct(), struct(("b", int))) == ["it now: requires b"]


def test_which_changes_break_a_stored_document():
    old = {"runs": [{"seed": None, "name": "a"}]}
    more, fewer = {"runs": [{"seed": None, "name": "a", "new": 1}]}, {"runs": [{"name": "b"}]}
    assert (compared(RECORDER.facts_of_json, old, more), differences(old, more)) == ([], [])
    assert compared(RECORDER.facts_of_json, old, fewer) == ["it no longer: has .runs[].seed"]
    assert differences(old, fewer) == [".runs[0].seed", ".runs[0].name"]
    assert differences(old, {"runs": []}) == [".runs"]
