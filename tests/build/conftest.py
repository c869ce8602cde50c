import pytest
from tiny import CMAKE, FLAGS, KERNEL


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "tiny/ascendc_op"
    folder.mkdir(parents=True)
    for name, text in {"CMakeLists.txt": CMAKE, "flags.cmake": FLAGS, "k.asc": KERNEL}.items():
        (folder / name).write_text(text)
    (folder / "value.h").write_text("#define VALUE 0\n")
    return folder
