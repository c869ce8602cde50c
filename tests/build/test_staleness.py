"""Whatever changes or goes wrong, the library is that of the current sources."""

import os
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest
from support import ORCHESTRATE, append, edit, only_finding, orchestrate, wait_until
from tiny import answer, build

from orchestrator.system import tools
from orchestrator.system.cache import cache_dir
from orchestrator.targets import host
from orchestrator.targets.emulator import EmulatorTarget
from orchestrator.task.workspace import Workspace
from orchestrator.verify.load_memo import load_memo


def test_each_build_says_why(project):
    reasons = [build(project).rebuilt_because, build(project).rebuilt_because]
    (project.parent / "notes.txt").write_text("not compiled")
    reasons.append(build(project).rebuilt_because)
    edit(project / "value.h", "0", "1")
    reasons.append(build(project).rebuilt_because)
    assert reasons == ["first build", None, None, "ascendc_op/value.h changed"]


@pytest.mark.parametrize(
    ("cmake", "file", "before", "after"),
    [
        ("include(more.cmake)", "more.cmake", "add_definitions(-DVALUE=1)", "add_definitions(-DVALUE=2)"),
        ("file(STRINGS value.txt v)\nadd_definitions(-DVALUE=${v})", "value.txt", "1", "2"),
        ("file(STRINGS number.h v)\nadd_definitions(-DVALUE=${v})", "number.h", "1", "2"),
        ("configure_file(a.in a)\nset(CMAKE_ASC_FLAGS @a)", "a.in", "-DVALUE=1", "-DVALUE=2"),
    ],
    ids=["flags", "data", "a header that is read", "options in a generated file"],
)
def test_an_edit_to_what_cmake_reads_that_keeps_size_and_time(project, cmake, file, before, after):
    (project / "value.h").write_text("")
    append(project / "flags.cmake", cmake)
    answers = []
    for text in (before, after):
        (project / file).write_text(text)
        os.utime(project / file, (0, 0))
        answers.append(answer(build(project)))
    assert answers == [2202, 2203]


def test_variables_that_cmake_or_the_compiler_reads(project, monkeypatch, tmp_path):
    (project / "value.h").write_text(
        "#include <outside.h>\n#define VALUE (OUTSIDE + ASKED + host())\nint host();\n"
    )
    (project / "host.cpp").write_text("int host() { return FLAG; }\n")
    append(project / "flags.cmake", "add_definitions(-DASKED=$ENV{TINY_VALUE})")
    for value in (0, 100):
        (tmp_path / str(value)).mkdir()
        (tmp_path / f"{value}/outside.h").write_text(f"#define OUTSIDE {value}\n")
    for name, value in {"CXXFLAGS": "-DFLAG=0", "TINY_VALUE": "0", "CPATH": f"{tmp_path}/0"}.items():
        monkeypatch.setenv(name, value)
    assert answer(build(project)) == 2201
    for name, value, expected, reason in (
        ("CXXFLAGS", "-DFLAG=1", 2202, "a flag"),
        ("TINY_VALUE", "10", 2212, "a variable"),
        ("CPATH", f"{tmp_path}/100", 2312, "a search path"),
    ):
        monkeypatch.setenv(name, value)
        run = build(project)
        assert (answer(run), reason in run.rebuilt_because) == (expected, True)


def test_a_command_of_cmakes_runs_in_the_copy_wherever_we_are(project, monkeypatch, tmp_path):
    append(project / "flags.cmake", "execute_process(COMMAND cp wanted.txt value.h)")
    monkeypatch.chdir(project)
    for value in (1, 2):
        (project / "wanted.txt").write_text(f"#define VALUE {value}\n")
        assert answer(build(project)) == 2201 + value
    assert (project / "value.h").read_text() == "#define VALUE 0\n"


def test_a_relative_search_path_is_relative_to_where_we_are(project, monkeypatch, tmp_path):
    (tmp_path / "deps/include").mkdir(parents=True)
    (tmp_path / "deps/include/dependency.h").touch()
    append(project / "flags.cmake", "find_path(FOUND dependency.h REQUIRED)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CMAKE_PREFIX_PATH", "deps")
    assert build(project).outcome == "ok"


def test_a_source_that_one_generator_declares_and_another_does_not(project):
    (project / "value.h").write_text('#include "undeclared.h"\n')
    append(
        project / "flags.cmake",
        """set(seed ${CMAKE_SOURCE_DIR}/seed.cpp)
        add_custom_command(OUTPUT undeclared.h COMMAND cp ${seed} undeclared.h)
        add_custom_command(OUTPUT declared.h COMMAND cp ${seed} declared.h DEPENDS ${seed})
        add_custom_target(generated DEPENDS undeclared.h declared.h)
        include_directories(${CMAKE_BINARY_DIR})""",
    )
    append(project / "CMakeLists.txt", "add_dependencies(tiny_ops generated)")
    answers = []
    for value in (1, 2):
        (project / "seed.cpp").write_text(f"#define VALUE {value}\n")
        answers.append(answer(build(project)))
    assert answers == [2202, 2203]


def test_a_library_is_loaded_again_when_a_variable_that_it_reads_changes(tmp_path):
    workspace, found = Workspace(tmp_path), EmulatorTarget().environment(print)
    workspace.build.mkdir()
    (workspace.build / "lib.so").write_bytes(b"\0getenv\0WITH_OPS\0")
    usual, unrelated, read, preloaded = (
        load_memo(replace(found, variables={name: "1"}), workspace, [])
        for name in ("ONE", "OTHER", "WITH_OPS", "LD_PRELOAD")
    )
    assert usual == unrelated
    assert len({usual, read, preloaded}) == 3


def test_a_deleted_header_is_missed(project):
    build(project)
    (project / "value.h").unlink()
    assert "'value.h' file not found" in only_finding(build(project)).message


def test_another_toolchain_starts_afresh(project, monkeypatch, tmp_path):
    left = Path(build(project).artifacts["library"]).with_name("left over")
    left.touch()
    real = EmulatorTarget.environment
    monkeypatch.setattr(EmulatorTarget, "environment", lambda *a: replace(real(*a), fingerprint="other"))
    assert "toolchain" in build(project).rebuilt_because
    assert not left.exists()


def test_another_torch_or_compiler_is_another_toolchain(monkeypatch, tmp_path):
    identities = [host.host_identity()]
    shutil.copy(tools.host_compiler(), tmp_path / "g++")
    monkeypatch.setenv("CXX", str(tmp_path / "g++"))
    identities.append(host.host_identity())
    monkeypatch.setattr(tools, "torch_dir", lambda: tmp_path)
    for version in ("2.12.0", "2.13.0+cpu"):
        (tmp_path / "version.py").write_text(f"__version__ = {version!r}")
        identities.append(host.host_identity())
    assert len(set(map(tuple, identities))) == 4


def test_a_copy_reuses_the_kernel_and_reports_its_own_paths(project, tmp_path):
    append(project / "k.asc", f'extern "C" const char* where() {{ return __FILE__ "{time.time()}"; }}')
    first = build(project)
    stored = set(cache_dir("kernels").iterdir())
    copy = build(shutil.copytree(project.parent, tmp_path / "copy") / "ascendc_op")
    content = Path(copy.artifacts["library"]).read_bytes()
    assert answer(copy) == 2201
    assert os.fsencode(copy.artifacts["workspace"]) in content
    assert os.fsencode(first.artifacts["workspace"]) not in content
    (entry,) = [path for path in stored if path.exists() and stamp_of(project) in path.read_bytes()]
    entry.write_bytes(entry.read_bytes()[:500])
    assert answer(build(shutil.copytree(project.parent, tmp_path / "third") / "ascendc_op")) == 2201


def stamp_of(project):
    return (project / "k.asc").read_bytes().split(b'"')[-2]


def test_kill_9_at_any_point_leaves_nothing_stuck_or_poisoned(project, tmp_path):
    start = time.monotonic()
    orchestrate("build", project.parent)
    seconds = time.monotonic() - start
    for step in range(1, 7):
        (project / "value.h").write_text(f"#define VALUE {step}\n")
        append(project / "flags.cmake", "# configure again")
        with subprocess.Popen([*ORCHESTRATE, "build", project.parent], stdout=subprocess.DEVNULL) as victim:
            time.sleep(seconds * step / 7)
            victim.send_signal(signal.SIGKILL)
        assert answer(build(project)) == 2201 + step


@pytest.mark.parametrize("ending", ["sleep 600", "echo 'ld: No space left on device'; exit 1"])
def test_a_half_written_library_is_never_kept(project, tmp_path, ending):
    """It is newer than its inputs, which is all that Ninja looks at."""
    trigger, script = tmp_path / "trigger", tmp_path / "spoil.sh"
    script.write_text(f'[ -e {trigger} ] || exit 0\ntruncate -s 100 "$1"\nrm {trigger}\n{ending}\n')
    append(
        project / "flags.cmake",
        f"add_custom_target(spoil ALL sh {script} $<TARGET_FILE:tiny_ops> DEPENDS tiny_ops)",
    )
    trigger.touch()
    with subprocess.Popen([*ORCHESTRATE, "build", project.parent], stdout=subprocess.DEVNULL) as victim:
        wait_until(lambda: not trigger.exists())
        if "sleep" in ending:
            victim.kill()
    assert victim.returncode == (-9 if "sleep" in ending else 3)
    run = build(project)
    assert (answer(run), run.rebuilt_because) == (2201, "the last build was cut short")


def test_a_really_full_disk_is_no_verdict_and_the_next_build_is_right(project, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("no mount namespace to make a small disk in")
    disk = Path(build(project).artifacts["workspace"]).parent
    command = f"{' '.join(ORCHESTRATE)} build {project.parent} >&2; echo $?"
    sizes = (16, 64, 96, 128, 144, 160, 192, 9000)
    steps = "\n".join(f"mount -o remount,size={size}k {disk} && {command}" for size in sizes)
    script = f"mount -t tmpfs none {disk}\n{steps}\ncp $(find {disk} -name '*.so') {tmp_path}/lib.so"
    statuses = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], stdout=subprocess.PIPE, text=True
    ).stdout.split()
    assert (statuses[0], statuses[-1], set(statuses)) == ("3", "0", {"0", "3"})
    run = build(project)
    run.artifacts["library"] = str(tmp_path / "lib.so")
    assert answer(run) == 2201
