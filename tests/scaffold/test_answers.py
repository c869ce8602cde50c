"""Which answers are accepted, and how they are recorded."""

import keyword
import re

import pytest
import yaml
from support import git

from orchestrator.model.chips import all_chips
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.scaffold import new_task
from orchestrator.scaffold.render import template_directory


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        *(
            ({"op_name": name}, "not a usable name")
            for name in ["", "2x", "my-op", "../up", "_op", "op_", "a__b", "op\n", "算子", "x" * 65]
        ),
        *(({"op_name": name}, "keyword") for name in ["lambda", "None", "template", "xor", "co_await"]),
        *(({"op_name": name}, "reserved") for name in ["name", "NoneType", "npu_rms_norm", "fast_gelu"]),
        ({"kind": "matmul", "inputs": 3}, "two inputs"),
        ({"kind": "attention", "inputs": 2}, "three inputs"),
        ({"dtypes": "float32,int8"}, "Choose among float32"),
        ({"dtypes": []}, "Choose among float32"),
        ({"inputs": 0}, "1 to 8"),
        ({"inputs": 9}, "1 to 8"),
        ({"kind": "reduction", "inputs": 2}, "one input"),
        ({"arch": "ascend910b9"}, "Did you mean"),
        ({"arch": "ascend910b3,ascend310p3"}, "dav-2201 or dav-3510"),
        ({"backend": "cuda"}, "Unknown backend"),
        ({"orchestrator_url": "npu-orchestrator"}, "not a git URL"),
        ({"orchestrator_url": "https://example.org/${{secrets.KEY}}"}, "not a git URL"),
    ],
    ids=ascii,
)
def test_a_bad_answer_is_a_usage_error_and_writes_nothing(tmp_path, answers, reason):
    with pytest.raises(UsageError, match=reason) as refusal:
        new_task(tmp_path / "task", **answers)
    assert refusal.value.hint
    assert not list(tmp_path.iterdir())


def validator(question):
    return yaml.safe_load((template_directory("ascendc") / "copier.yml").read_text())[question]["validator"]


def test_every_python_keyword_is_listed():
    listed = re.search(r'python_keywords = "([^"]+)"', validator("op_name"))[1].split()
    assert set(listed) == set(keyword.kwlist)


def test_the_template_accepts_exactly_the_chips_of_its_two_architectures():
    pattern = re.search(r"supported = '([^']+)'", validator("arch"))[1]
    accepted = {chip for chip in all_chips() if re.match(pattern, chip.name)}
    assert accepted == {chip for chip in all_chips() if chip.npu_arch in ("dav-2201", "dav-3510")}


@pytest.mark.parametrize("name", ["on", "null", "No"])
def test_a_yaml_word_stays_a_name(tmp_path, name):
    new_task(tmp_path, op_name=name)
    assert yaml.safe_load((tmp_path / "task.yaml").read_text())["name"] == name
    assert yaml.safe_load((tmp_path / ".copier-answers.yml").read_text())["op_name"] == name


def test_answers_are_recorded_with_a_source_that_outlives_the_run(tmp_path):
    new_task(tmp_path, op_name="fma", inputs=3, dtypes="float16", arch="910B4")
    answers = yaml.safe_load((tmp_path / ".copier-answers.yml").read_text())
    assert "questions.yml" in git(answers.pop("_src_path"), "show", f"{answers.pop('_commit')}:copier.yml")
    assert answers == {
        "orchestrator_url": "",
        "backend": "ascendc",
        "op_name": "fma",
        "kind": "elementwise",
        "num_inputs": 3,
        "dtypes": "float16",
        "arch": "ascend910b4",
    }


def test_the_first_chip_is_the_default_and_all_are_listed(tmp_path):
    new_task(tmp_path, arch=["dav-3510", "Ascend910B3", "910b3"])
    settings = yaml.safe_load((tmp_path / "task.yaml").read_text())
    assert settings["arch"] == "ascend950pr_9599"
    assert settings["orchestrate"]["arch"] == ["ascend950pr_9599", "ascend910b3"]
    assert 'set(NPU_ARCH "dav-3510"' in (tmp_path / "ascendc_op/CMakeLists.txt").read_text()


def test_missing_git_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InfraError, match="git was not found"):
        new_task(tmp_path / "task")
