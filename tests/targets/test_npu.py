"""The npu target, with stand-ins for the vendor's programs: the emulator's toolchain plays CANN and the card,
and the profiler replays a real recording. Everything of ours is the code that meets real hardware."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, edit, orchestrate, shared, use_cases

from orchestrator.cache import cache_dir
from orchestrator.chips import find_chip
from orchestrator.targets import cann
from orchestrator.targets.emulator import EmulatorTarget

pytestmark = pytest.mark.skipif(
    bool(cann.find_driver() or cann.named_root()), reason="a real Ascend stack is here"
)


@pytest.fixture(scope="module")
def server():
    """The variables of a shell on a server with a 910B4, in which set_env.sh has not been sourced."""
    emulator = EmulatorTarget()
    built = emulator.environment(print).toolchain_root
    root = cache_dir() / "stand-in-cann"  # A fixed place, so that compiled objects are reused.
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(built, root, symlinks=True, ignore=shutil.ignore_patterns("emulator.info"))
    shutil.copy(REPOSITORY / "tests/profiling/stand_in_profiler.py", root / "python/torch_npu/profiler.py")
    (root / "python/torch_npu/version.py").write_text("__version__ = '2.13.0'")
    package = root / "python/torch_npu/__init__.py"
    package.write_text(package.read_text() + "import torch_npu.profiler\n")
    (root / "x86_64-linux/ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=8.5.0\n")
    shutil.copy(root / "x86_64-linux/ascend_toolkit_install.info", root / "aarch64-linux")
    (card,) = emulator.chip_variables(find_chip("910b4")).items()
    (root / "set_env.sh").write_text("export {}='{}'\n".format(*card))
    (root / "driver").mkdir()
    (root / "driver/npu-smi").symlink_to(shutil.which("true"))
    return {
        "ASCEND_HOME_PATH": root,
        "PYTHONPATH": root / "python",
        "PATH": f"{root / 'driver'}{os.pathsep}{os.environ['PATH']}",
        "ORCHESTRATE_TARGET": None,
    }


@pytest.fixture
def task(task):
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (5, 600)]")
    return task


def runs_of(*arguments, **variables):
    done = orchestrate(*arguments, "--json", **variables)
    return done.returncode, json.loads(done.stdout)["runs"]


def test_auto_takes_the_card_and_times_both_sides(task, server):
    (table,) = shared("profiles/torch-2026-both").glob("*/ASCEND_PROFILER_OUTPUT/kernel_details.csv")
    status, (run,) = runs_of("build-and-verify", task, STAND_IN_KERNEL_DETAILS=table, **server)
    assert (status, run["findings"]) == (0, [])
    assert (run["target"], run["arch"], run["device"]) == ("npu", "ascend910b4", "Ascend910B4 (device 0)")
    assert (run["environment"]["cann"], run["environment"]["torch_npu"]) == ("8.5.0", "2.13.0")
    metrics = run["metrics"]
    # The median of the five recorded steps, each the sum of its seven kernels.
    assert metrics["per_shape_gen_us"] == metrics["per_shape_base_us"] == [pytest.approx(34.4)] * 2
    assert (metrics["latency_us"], metrics["speedup_vs_ref"]) == (pytest.approx(34.4), pytest.approx(1))
    assert len(list(Path(run["artifacts"]["profile_dir"]).rglob("kernel_details.csv"))) == 4


def test_reference_that_runs_only_on_the_cpu_costs_only_the_speedup(task, server):
    (table,) = shared("profiles/torch-2026-both").glob("*/ASCEND_PROFILER_OUTPUT/kernel_details.csv")
    edit(task / "reference.py", "return x0 + x1", "return torch.from_numpy(x0.numpy() + x1.numpy())")
    status, (run,) = runs_of("build-and-verify", task, STAND_IN_KERNEL_DETAILS=table, **server)
    assert (status, [finding["kind"] for finding in run["findings"]]) == (0, ["reference_untimed"])
    assert (run["metrics"]["latency_us"], run["metrics"]["speedup_vs_ref"]) == (pytest.approx(34.4), None)


def test_arch_that_the_card_is_not_is_built_but_not_run(task, server):
    status, (same, other) = runs_of("verify", task, "--arch", "dav-2201,dav-3510", **server)
    assert (status, same["arch"], same["outcome"]) == (3, "ascend910b4", "ok")
    assert (other["stages"]["build"]["status"], other["findings"][0]["kind"]) == ("passed", "device_mismatch")
    assert (other["correctness"], other["device"]) == (False, None)


def test_build_needs_no_device(task, server):
    no_driver = server | {"PATH": os.environ["PATH"]}
    status, (run,) = runs_of("build", task, **no_driver)
    assert (status, run["target"], run["arch"]) == (0, "npu", "ascend910b3")
    assert runs_of("verify", task, **no_driver)[1][0]["target"] == "emulator"


def test_broken_install_never_falls_back_to_the_emulator(task, server, tmp_path):
    for broken, expected in (
        ({"ASCEND_HOME_PATH": tmp_path}, "has no compiler"),
        ({"PYTHONPATH": None}, "torch_npu is not installed"),
        ({"ASCEND_OPP_PATH": "sourced, but the card does not answer"}, "device 0 cannot be used"),
    ):
        status, (run,) = runs_of("verify", task, **(server | broken))
        assert (status, run["target"], run["error_source"]) == (3, "npu", "infra")
        assert expected in run["findings"][0]["message"]


def test_device_counts_the_visible_cards(server):
    show = ["--", sys.executable, "-c", "import os; print(os.environ['ASCEND_RT_VISIBLE_DEVICES'])"]
    assert orchestrate("exec", "--device", 2, *show, **server).stdout == "2\n"
    assert (
        orchestrate("exec", "--device", 1, *show, ASCEND_RT_VISIBLE_DEVICES="4,6", **server).stdout == "6\n"
    )
    assert (
        orchestrate("exec", "--device", 2, *show, ASCEND_RT_VISIBLE_DEVICES="4,6", **server).returncode == 3
    )


def test_the_emulator_is_never_taken_for_cann(task):
    done = orchestrate("exec", "--", sys.executable, "-m", "orchestrator", "build", task, "--target", "npu")
    assert done.returncode == 3
    assert "CANN was not found" in done.stdout


def test_doctor(server):
    def doctor(**variables):
        done = orchestrate("doctor", "--json", **variables)
        report = json.loads(done.stdout)
        missing = {
            t["name"]: [c["name"] for c in t["checks"] if c["status"] == "missing"] for t in report["targets"]
        }
        return done.returncode, report["auto_target"], missing

    assert doctor() == (0, "emulator", {"emulator": [], "npu": ["CANN", "torch_npu", "driver"]})
    assert doctor(**server) == (0, "npu", {"emulator": [], "npu": []})
    assert doctor(CXX="no-such-compiler")[::2] == (
        3,
        {"emulator": ["C++ compiler"], "npu": ["C++ compiler", "CANN", "torch_npu", "driver"]},
    )
    assert "source its set_env.sh" in orchestrate("doctor").stdout
