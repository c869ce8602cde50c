"""Kernels and launches in the forms that projects write, compiled by the driver and run."""

import pytest
from support import DATA, orchestrate

from orchestrator.emulator.driver.launches import RewriteError, Settings, rewrite_launches

GLOBAL = '__attribute__((annotate("ascemu_global")))'


def test_every_form_compiles_cleanly_and_runs(tmp_path):
    flags = ["--npu-arch=dav-2201", "-Wall", "-Wextra", "-Werror"]
    built = orchestrate("exec", "--", "bisheng", *flags, DATA / "launch_forms.asc", "-o", tmp_path / "forms")
    assert built.returncode == 0, built.stderr
    done = orchestrate("exec", "--", tmp_path / "forms")
    assert (done.returncode, done.stdout.split()) == (0, ["1", "2", "3", "12", "5", "6", "7", "k<<<1>>>()"])

    other_chip = orchestrate("exec", "--arch", "dav-3510", "--", tmp_path / "forms")
    assert other_chip.returncode == 1
    assert "compiled for dav-2201, but Ascend950PR_9599 is dav-3510" in other_chip.stderr


@pytest.mark.parametrize("text", ["[aicore] int f();", "template <int n> static [host, aicore] int f();"])
def test_bracketed_qualifier_may_stand_anywhere_before_the_type(text):
    rewritten = rewrite_launches(text, "/root", Settings(2201))
    assert ("aicore]" in rewritten, "ascemu_aicore" in rewritten) == (False, True)


def test_taking_the_workspace_is_no_cast_of_the_kernels(tmp_path):
    (tmp_path / "k.asc").write_text(
        '#include "kernel_operator.h"\n__global__ __aicore__ void k(GM_ADDR space) {}'
    )
    flags = ["--npu-arch=dav-2201", "-DGEN_ACLRT", "-DHAVE_WORKSPACE", "-c"]
    done = orchestrate("exec", "--", "bisheng", *flags, "k.asc", cwd=tmp_path)
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr


def test_no_line_moves():
    text = f"{GLOBAL} void\nk(\nint a\n)\n{{\n}}\n"
    text += 'void f() { k<<<1,\n# 9 "x.h" 3\n0,\ns>>>\n(\n1); }\nint last;\n'
    assert rewrite_launches(text, "/root", Settings(2201)).splitlines().index(
        "int last;"
    ) == text.splitlines().index("int last;")


@pytest.mark.parametrize(
    "text",
    [
        'auto s = "k<<<1>>>()";',
        'auto s = R"(" k<<<1>>>())";',
        "friend S& operator<<<T>(S&, X);",
        'extern "C" { int f(); }',
        "int x = counts[aicore] + 1;",
        "bool x = busy[aicore] and y;",
    ],
)
def test_other_code_is_left_alone(text):
    assert rewrite_launches(text, "/root", Settings(2201)) == text


@pytest.mark.parametrize("code", ["k<<<1>>(x);", "k<<<1>>>;", f"{GLOBAL} int x;", f"{GLOBAL} void k() {{"])
def test_malformed_code_is_an_error_at_its_line(code):
    with pytest.raises(RewriteError, match=r"^my dir/k\.asc:42: error: expected"):
        rewrite_launches(f'# 1 "<built-in>"\n# 41 "my dir/k.asc"\n\n{code}\n', "/root", Settings(2201))


def test_dependencies_alone_and_the_c_librarys_limits(tmp_path):
    source = tmp_path / "k.asc"
    source.write_text("#include <climits>\n#ifndef PATH_MAX\n#error\n#endif\n")
    done = orchestrate("exec", "--", "bisheng", "--npu-arch=dav-2201", "-M", source)
    assert (done.returncode, done.stdout.split()[0], str(source) in done.stdout) == (0, "k.o:", True)
