import pytest

from orchestrator.build.arch_patch import find_arch_control, patch_arch
from orchestrator.model.chips import find_chip
from orchestrator.task.surroundings import is_cmake_file

CHIP = find_chip("ascend950pr_9599")


@pytest.mark.parametrize(
    "text",
    [
        "target_compile_options(t PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch={}>)",
        'set(CMAKE_ASC_FLAGS "-O2 --npu-arch={} -g --npu-arch={}")',
        'add_compile_options("SHELL:--npu-arch {}")',
        'set(CMAKE_ASC_ARCHITECTURES "{}" CACHE STRING "the arch")',
        "SET( CMAKE_ASC_ARCHITECTURES\n  {} )",
        "set(NPU_ARCH {})",
        "# 注释\r\n--npu-arch={}\r\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_literals_are_replaced(text, encoding):
    before, after = (text.replace("{}", arch).encode(encoding) for arch in ("dav-2201", "dav-3510"))
    assert patch_arch(before, CHIP) == after
    assert find_arch_control({"CMakeLists.txt": before}).by_npu_arch


@pytest.mark.parametrize(
    "text",
    [
        b"--npu-arch=${NPU_ARCH}",
        b"--npu-arch=dav-${V}",
        b"--npu-arch=dav-22${V}",
        b"--npu-arch=dav-@V@",
        b"--npu-arch=$<TARGET_PROPERTY:ARCH>",
        b'set(CMAKE_ASC_ARCHITECTURES "${NPU_ARCH}")',
        b"set(CMAKE_ASC_ARCHITECTURES dav-${V})",
        b'if(NPU_ARCH STREQUAL "dav-2201")',
        b"set(MY_NPU_ARCH dav-2201)",
    ],
)
def test_variable_references_and_comparisons_stay_whole(text):
    assert patch_arch(text, CHIP) == text


def test_soc_version_follows_the_chip():
    text = b'set(SOC_VERSION "Ascend910B1" CACHE STRING "")'
    assert patch_arch(text, CHIP) == b'set(SOC_VERSION "Ascend950PR_9599" CACHE STRING "")'
    control = find_arch_control({"CMakeLists.txt": text})
    assert (control.by_npu_arch, control.by_soc_version) == (False, True)


@pytest.mark.parametrize(
    "text", [b"project(x)", b"# --npu-arch=dav-2201 NPU_ARCH", b"#[[\nSOC_VERSION\n]]", b"--npu-arch=${MINE}"]
)
def test_comments_and_other_variables_control_nothing(text):
    control = find_arch_control({"CMakeLists.txt": text})
    assert (control.by_npu_arch, control.by_soc_version) == (False, False)


def test_hash_in_a_string_starts_no_comment():
    assert find_arch_control({"a.cmake": b'set(F "#1 --npu-arch=dav-2201")'}).by_npu_arch


def test_every_cmake_file_counts():
    names = ["CMakeLists.txt", "a/CMakeLists.txt", "cmake/flags.cmake", "notes.txt", "k.asc"]
    assert [is_cmake_file(name) for name in names] == [True, True, True, False, False]
