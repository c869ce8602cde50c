"""`orchestrate exec --profile`."""

import fcntl
import json
import signal
import sys

import pytest
from support import DATA, REPOSITORY, line_of, orchestrate, snapshot, started

from orchestrator import Options, UsageError, execute_command
from orchestrator.emulator.estimates import program as estimating
from orchestrator.model.errors import InfraError
from orchestrator.profiling import report_profile
from orchestrator.profiling.estimated_timeline import read_timeline
from orchestrator.report.estimate_wording import format_estimate

SOURCE = DATA / "launching_program.asc"
ONE_COPY = "copy:1:512:0"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("program") / "launching"
    assert execute_command(["bisheng", "--npu-arch=dav-2201", SOURCE, "-o", built]).exit_code == 0
    return built


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "profile"


@pytest.fixture
def profiled(program, folder):
    return lambda *steps, **options: execute_command([program, *steps], Options(**options), profile=folder)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def latency(execution):
    return sum(kernel.estimate.latency_us for kernel in execution.profile.kernels)


def test_it_says_what_a_program_launched_and_keeps_the_programs_status(program, folder):
    script = '"$0" idle copy:3:32768:0; echo mine; exit 7'
    done = orchestrate("exec", "--profile", folder, "--", "sh", "-c", script, program)
    assert (done.returncode, done.stdout) == (7, "mine\n")
    load = line_of(SOURCE, "DataCopy(tile")
    for words in ("4 launches of 2 kernels", "not measured", f"asc:{load}", "single_buffer", "torch's own"):
        assert words in done.stderr
    assert names_in(folder) == ["estimated_timeline.json", "estimates.jsonl", "launches.jsonl"]
    report = report_profile(folder)
    assert f"in all   {format_estimate(report.estimate.latency_us)}" in done.stderr
    assert (report.total_time_us, report.counts.gm_read_bytes) == (None, 3 * 64 * 32768)
    assert [(row.name, row.count) for row in report.kernel_estimates] == [("copy_tiles", 3), ("idle", 1)]
    drawn = read_timeline(folder / "estimated_timeline.json")
    assert [launch.kernel for launch in drawn] == ["idle", *["copy_tiles"] * 3]
    assert drawn[-1].end_us == pytest.approx(report.estimate.latency_us, rel=1e-3)


def test_a_loop_is_one_record_and_its_costliest_launch_is_drawn(profiled, folder):
    small, large = latency(profiled(ONE_COPY)), latency(profiled("copy:1:8192:0"))
    execution = profiled("copy:300:512:0", "copy:1:8192:0", "copy:200:512:0")
    assert latency(execution) == pytest.approx(500 * small + large, rel=1e-3)
    records = map(json.loads, (folder / "launches.jsonl").read_text().splitlines())
    assert [record["repeats"] for record in records] == [500, 1]
    assert report_profile(folder).counts.copies_in == 501 * 64
    (drawn,) = read_timeline(folder / "estimated_timeline.json")
    assert drawn.end_us == pytest.approx(large, rel=1e-3)


def test_launches_with_equal_counts_keep_their_own_times(profiled):
    aligned, shifted = latency(profiled("copy:1:4096:0")), latency(profiled("copy:1:4096:32"))
    assert shifted > aligned + 0.01
    assert latency(profiled("copy:1:4096:0", "copy:1:4096:32")) == pytest.approx(aligned + shifted, abs=1e-3)


def test_a_program_that_never_repeats_itself_gets_few_records_and_a_note(profiled, folder, monkeypatch):
    exact = profiled("sizes:60")
    assert "approximate" not in " ".join(exact.profile.notes)
    monkeypatch.setattr(estimating, "MOST_EXACT_RECORDS", 5)
    coarse = profiled("sizes:60")
    assert len((folder / "launches.jsonl").read_text().splitlines()) < 45
    assert (coarse.profile.kernels[0].launches, latency(coarse)) == (
        60,
        pytest.approx(latency(exact), rel=0.02),
    )
    assert "approximate" in " ".join(report_profile(folder).notes)


def test_processes_and_threads_lose_no_launch_and_leave_no_trace(program, folder, tmp_path):
    script = """for n in 1 2 3; do "$0" threads:50 & done; wait
        while test -s "$ASCEND_EMULATOR_LAUNCH_LOG" -o -n "$(ls "$ASCEND_EMULATOR_TRACE_DIR")"
        do sleep 0.05; done"""
    (kernel,) = execute_command(
        ["timeout", "300", "sh", "-c", f'{script}; touch "$1"', program, tmp_path / "emptied"], profile=folder
    ).profile.kernels
    assert (kernel.launches, kernel.no_estimate, (tmp_path / "emptied").exists()) == (300, None, True)


def test_a_launch_waits_while_its_log_is_locked(program, tmp_path):
    """That is what holds back a program whose traces pile up."""
    with (tmp_path / "log").open("w") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        command = ["env", f"ASCEND_EMULATOR_LAUNCH_LOG={log.name}", "timeout", "1", program, "idle"]
        assert execute_command(command).returncode == 124
    assert (tmp_path / "log").read_text() == ""


def test_only_the_first_launch_is_a_first_launch(profiled):
    warm, cleared, first = (
        latency(profiled(ONE_COPY, start=each)) for each in (None, "cleared", "first-launch")
    )
    assert warm < cleared < first
    assert latency(profiled("copy:3:512:0", start="first-launch")) == pytest.approx(
        first + 2 * cleared, abs=1e-2
    )
    with pytest.raises(UsageError, match="only to the estimates"):
        execute_command(["true"], Options(start="cleared"))


def test_a_program_that_dies_or_is_interrupted_keeps_what_it_launched(profiled, program, folder):
    execution = profiled("copy:2:512:0", "abort")
    assert (execution.returncode, execution.profile.kernels[0].launches) == (-signal.SIGABRT, 2)
    with started("exec", "--profile", folder, "--", program, "copy:5:512:0", "pause") as command:
        assert command.stdout.readline() == "paused\n"
        command.send_signal(signal.SIGINT)
        assert command.wait(60) == 130
        assert str(folder) in command.stderr.read()
    assert report_profile(folder).launches == 5


def test_a_kernel_that_faults_has_no_estimate(profiled):
    execution = profiled("idle", "wild")
    assert (execution.exit_code, execution.findings[0].kind) == (1, "gm_out_of_bounds")
    assert [(each.name, bool(each.estimate)) for each in execution.profile.kernels] == [
        ("idle", True),
        ("copy_tiles", False),
    ]


def test_a_program_that_launches_nothing_replaces_the_earlier_profile(profiled, folder):
    profiled(ONE_COPY)
    done = orchestrate("exec", "--profile", folder, "--", "true")
    assert (done.returncode, "no kernel was launched" in done.stderr) == (0, True)
    assert names_in(folder) == ["estimates.jsonl", "launches.jsonl"]
    assert (folder / "launches.jsonl").read_text() == ""


def test_a_command_that_cannot_start_leaves_the_earlier_profile(profiled, folder):
    profiled(ONE_COPY)
    before = report_profile(folder)
    with pytest.raises(UsageError, match="not found"):
        execute_command(["no-such-program"], profile=folder)
    assert report_profile(folder) == before
    assert profiled(ONE_COPY).exit_code == 0


def test_a_failure_of_ours_costs_only_the_profile(profiled, folder, monkeypatch):
    def fail(*_):
        raise InfraError("The timing model was killed.")

    monkeypatch.setattr("orchestrator.emulator.estimates.replay.Replayer.run", fail)
    execution = profiled("copy:3:512:0")
    (finding,) = execution.findings
    assert (execution.exit_code, execution.profile, names_in(folder)) == (0, None, [])
    assert "no profile. The timing model was killed." in finding.message


@pytest.mark.parametrize("name", ["notes.txt", "launches.jsonl"])
def test_a_folder_with_a_file_of_the_users_is_refused_untouched(folder, tmp_path, name):
    if name == "notes.txt":
        execute_command(["true"], profile=folder)
    folder.mkdir(exist_ok=True)
    (folder / name).write_text("mine")
    before = snapshot(folder)
    with pytest.raises(UsageError, match=f"holds {name}"):
        execute_command(["touch", tmp_path / "ran"], profile=folder)
    assert (snapshot(folder), (tmp_path / "ran").exists()) == (before, False)
    with pytest.raises(UsageError, match="Cannot write to"):
        execute_command(["true"], profile=folder / name)


def test_the_command_may_remove_the_folder_but_not_share_it(program, folder):
    execute_command(["sh", "-c", 'rm -r "$1"; "$0" idle', program, folder], profile=folder)
    assert report_profile(folder).launches == 1
    inner = [sys.executable, "-m", "orchestrator", "exec", "--profile", folder, "--", "true"]
    assert execute_command(inner, profile=folder).returncode == 2


def test_on_a_card_msprof_records_it(server, folder, tmp_path):
    (msprof := tmp_path / "msprof").write_text(
        f"#!{sys.executable}\n{(REPOSITORY / 'tests/targets/stand_in_msprof.py').read_text()}"
    )
    msprof.chmod(0o755)
    (tmp_path / "window.json").write_text("[1000000000, 2000000000]")
    (table := tmp_path / "table.csv").write_text("Op Name,Task Start Time(us),Task Duration(us)\nadd,0,5\n")
    variables = server | {"PATH": f"{tmp_path}:{server['PATH']}", "STAND_IN_OP_SUMMARY": table}
    for _ in range(2):
        arguments = ["--profile", folder, "--start", "cleared", "--", "sh", "-c", 'echo "$0"; exit 5', "a 'b"]
        done = orchestrate("exec", *arguments, cwd=tmp_path, **variables)
        assert (done.returncode, done.stdout) == (5, "a 'b\n"), done.stderr
    assert ("measured by msprof" in done.stderr, "applies only to estimates" in done.stderr) == (True, True)
    report = report_profile(folder)
    assert (report.clock, report.estimate, report.target_row.avg_time_us) == ("npu", None, 5)
