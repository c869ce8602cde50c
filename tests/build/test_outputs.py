"""What a build has made, however the project makes it."""

from pathlib import Path

from support import append
from tiny import build


def test_the_executable_is_the_first_that_the_project_declares_now(project):
    (project / "main.cc").write_text("int main() {}\n")
    declarations = (project / "CMakeLists.txt").read_text()

    def first_of(*names):
        programs = "".join(f"add_executable({name} main.cc)\n" for name in names)
        (project / "CMakeLists.txt").write_text(declarations + programs)
        return Path(build(project / "CMakeLists.txt").artifacts["executable"]).name

    assert first_of("zebra", "aardvark") == "zebra"
    assert first_of("aardvark") == "aardvark"


def test_a_library_that_a_custom_command_makes_is_found(project):
    command = "${CMAKE_CXX_COMPILER} -shared -xc++ /dev/null -o libmade_ops.so"
    append(project / "CMakeLists.txt", f"add_custom_target(made ALL COMMAND {command})")
    assert Path(build(project).artifacts["library"]).name == "libmade_ops.so"
