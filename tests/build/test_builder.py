"""The build stage with real CMake and compilers, on a project without torch."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import ORCHESTRATE, append, edit, only_finding
from tiny import FLAGS, answer, build

from orchestrator import Options, build_tasks


def test_arch_is_patched_in_included_files(project):
    assert [answer(build(project, arch)) for arch in ("910b3", "950pr_9599")] == [2201, 3510]


def test_unchanged_project_is_not_rebuilt_and_chips_of_one_arch_share(project):
    library = Path(build(project).artifacts["library"])
    built_at = library.stat().st_mtime_ns
    assert build(project, "910b1").artifacts["library"] == str(library)
    assert library.stat().st_mtime_ns == built_at


def test_header_edit_that_keeps_size_and_time_is_built(project):
    build(project)
    times = (project / "value.h").stat()
    edit(project / "value.h", "0", "1")
    os.utime(project / "value.h", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert answer(build(project)) == 2202


def test_added_and_deleted_sources_reach_a_glob(project):
    build(project)
    (project / "extra.cpp").write_text("#error seen\n")
    assert only_finding(build(project)).file == "ascendc_op/extra.cpp"
    (project / "extra.cpp").unlink()
    assert build(project).outcome == "ok"


@pytest.mark.parametrize(
    "header", ["#error C++20 or later is needed\n", "#include <compare>\nstd::strong_ordering order();\n"]
)
@pytest.mark.parametrize(("folder", "outcome"), [("torch/include", "infra_fail"), ("mine", "kernel_fail")])
def test_a_torch_that_needs_a_later_standard_is_no_verdict(project, tmp_path, header, folder, outcome):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "new.h").write_text(header)
    (project / "extra.cpp").write_text(f'#include "{tmp_path / folder}/new.h"\n')
    append(project / "flags.cmake", "add_compile_options(-std=c++17)")
    run = build(project)
    assert run.outcome == outcome
    assert ("CMAKE_CXX_STANDARD" in only_finding(run).hint) == (outcome == "infra_fail")


def test_renamed_library_leaves_no_stale_one_and_is_found_in_a_subfolder(project):
    old = Path(build(project).artifacts["library"])
    append(
        project / "flags.cmake",
        "set_target_properties(tiny_ops PROPERTIES OUTPUT_NAME new LIBRARY_OUTPUT_DIRECTORY a/b)",
    )
    assert build(project).artifacts["library"] == str(old.parent / "a/b/libnew.so")
    assert not old.exists()


def test_variables_reach_cmake(project):
    names = "${NPU_ARCH} ${ASCENDC_NPU_ARCH} ${SOC_VERSION} ${Python_EXECUTABLE} ${Python3_EXECUTABLE}"
    roots = "${ASCEND_HOME_PATH}\n$ENV{ASCEND_HOME_PATH}\n${CMAKE_GENERATOR}"
    append(project / "flags.cmake", f'file(WRITE ${{CMAKE_BINARY_DIR}}/seen "{names}\n{roots}")')
    for chip in ("Ascend910B2", "Ascend910B4"):
        seen = Path(build(project, chip).artifacts["library"]).with_name("seen").read_text().splitlines()
        assert seen[0] == f"dav-2201 dav-2201 {chip} {sys.executable} {sys.executable}"
        assert (seen[1], seen[3]) == (seen[2], "Ninja")
        assert Path(seen[1], "include/kernel_operator.h").is_file()


@pytest.mark.parametrize(
    "flags",
    ["", "set(V 3510)\nmessage(${NPU_ARCH})\n" + FLAGS.replace("2201", "${V}")],
    ids=["no control", "another arch all the same"],
)
def test_project_whose_arch_cannot_be_chosen_is_refused(project, flags):
    (project / "flags.cmake").write_text(flags)
    run = build(project)
    assert (run.outcome, only_finding(run).kind) == ("kernel_fail", "arch_uncontrolled")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("AscendC::Addd(a, a, a, 8);", "no member named 'Addd' in namespace 'AscendC'"),
        ("TPipe pipe;", "unknown type name 'TPipe'"),
        ("a.EnQue();", "no member named 'EnQue'"),
        ("AscendC::Add(a, a, 8);", "no matching function"),
        ("AscendC::PipeBarrier<PIPE_S>();", "does not accept PIPE_S"),
        ("tiny<<<1, nullptr, nullptr>>(x);", "expected a launch"),
        ('#include "kernel_operater.h"', "file not found"),
    ],
)
def test_compile_error_names_the_users_line(project, code, expected):
    line = edit(project / "k.asc", "// here", code)
    run = build(project)
    first = run.findings[0]
    assert (run.outcome, first.kind, first.file, first.line) == (
        "kernel_fail",
        "compile_error",
        "ascendc_op/k.asc",
        line,
    )
    assert expected in first.message
    assert expected in Path(run.artifacts["build_log"]).read_text()


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("AscendC::Conv2D(a, a, a, {});", "AscendC::Conv2D"),
        ("auto mode = AscendC::Reg::LoadDist::DIST_BDINTLV;", "LoadDist::DIST_BDINTLV"),
        ("AscendC::TPipe pipe; pipe.InitSpmBuffer(8);", "TPipe::InitSpmBuffer"),
        ('#include "hccl/hccl.h"\nHCCL_MACRO(1);', "the header hccl/hccl.h"),
    ],
)
def test_api_that_the_emulator_lacks_is_no_verdict(project, code, name):
    line = edit(project / "k.asc", "// here", code)
    run = build(project)
    first = run.findings[0]
    assert (run.outcome, run.error_source, first.kind, first.line) == (
        "infra_fail",
        "infra",
        "unsupported_api",
        line,
    )
    assert first.message == f"The emulator lacks {name}."


def test_kernel_that_is_left_out_beside_another_is_a_warning_but_makes_no_wheel(project):
    (project / "mm.asc").write_text("\n__global__ __aicpu__ void mm() {}\n")
    for _ in ("compiled", "not compiled again"):
        run = build(project, strict=True)
        finding = only_finding(run)
        assert (run.outcome, finding.kind, finding.location) == (
            "ok",
            "code_unchecked",
            "ascendc_op/mm.asc:2",
        )
        assert finding.message == "The emulator lacks __aicpu__ kernels, so mm.asc was compiled without mm."
    (run,) = build_tasks(project.parent, Options(target="emulator"), wheel=True).runs
    assert (run.outcome, run.findings[0].kind) == ("infra_fail", "unsupported_api")
    assert "wheel" not in run.artifacts


def test_type_that_the_arch_lacks_fails_the_build_in_a_branch_that_never_runs(project):
    code = "auto b = a.ReinterpretCast<bfloat16_t>(); if (sizeof(bfloat16_t) == 4) AscendC::Add(b, b, b, 16);"
    line = edit(project / "k.asc", "// here", code)
    finding = only_finding(build(project))
    assert (finding.kind, finding.file, finding.line) == ("dtype_unsupported", "ascendc_op/k.asc", line)
    assert finding.message == "Add does not take bfloat16_t on dav-2201."
    assert finding.hint.startswith("It takes int16_t, int32_t, half, float.")
    assert build(project, "950pr_9599").outcome == "ok"


def test_newer_name_is_a_warning_until_the_task_states_its_cann(project):
    line = edit(project / "k.asc", "// here", "AscendC::DisableDmaAtomic();")
    run = build(project, strict=True)
    assert (run.outcome, only_finding(run).kind, only_finding(run).line) == ("ok", "newer_api", line)
    (project.parent / "task.yaml").write_text("orchestrate: {cann: 9.0}\n")
    assert build(project).findings == []
    assert only_finding(build(project, cann="8.5.1")).kind == "newer_api"


def test_cmake_and_link_errors(project):
    (project / "flags.cmake").write_text(FLAGS + "no_such_command()\n")
    finding = only_finding(build(project))
    assert (finding.kind, finding.file, finding.line) == ("cmake_error", "ascendc_op/flags.cmake", 2)
    assert "no_such_command" in finding.message

    (project / "flags.cmake").write_text(FLAGS + "target_link_libraries(tiny_ops no_such_library)\n")
    finding = only_finding(build(project))
    assert (finding.kind, finding.message) == ("link_error", "cannot find -lno_such_library")


def test_strict_turns_a_warning_into_a_failure(project, tmp_path):
    (tmp_path / "outside.txt").touch()
    (project / "link").symlink_to(tmp_path / "outside.txt")
    assert [build(project, strict=strict).outcome for strict in (False, True)] == ["ok", "kernel_fail"]


def test_two_runs_on_one_task_take_turns(project, tmp_path):
    commands = [[*ORCHESTRATE, "build", project.parent, "--out", tmp_path / name] for name in "ab"]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [command.wait() for command in running] == [0, 0]
