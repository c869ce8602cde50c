"""What a program that calls the command can rely on."""

import json
import os
import subprocess

import pytest
from support import ORCHESTRATE, orchestrate

from orchestrator import InfraError, Result
from orchestrator.report import write_reports


@pytest.mark.parametrize("mistake", [["--seed", "x"], ["--no-such-flag"], ["--arch", "910z"]])
def test_bad_usage_still_prints_one_document(task, mistake):
    done = orchestrate("verify", task, "--json", *mistake)
    assert (done.returncode, json.loads(done.stdout)["error"]["exit_code"]) == (2, 2)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_reader_that_has_left_does_not_change_the_verdict(task, flags):
    (task / "kernel.py").write_text("")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*ORCHESTRATE, "verify", task, *flags], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 1
    assert json.loads((task / ".orchestrate/result.json").read_text())["outcome"] == "kernel_fail"


def test_reports_that_cannot_be_written_are_explained(tmp_path):
    (tmp_path / "report.md").mkdir()
    with pytest.raises(InfraError, match="Cannot write the reports"):
        write_reports(Result(outcome="ok", runs=[], out_dir=str(tmp_path)))
