"""SSH and Ray against the local executor, on loopback. It takes about 15 minutes."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from ratios import ORCHESTRATE, median_seconds, report

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))

from ray_nodes import isolated
from ssh_server import running_sshd

import orchestrator

MANY = int(sys.argv[1]) if sys.argv[1:] else 200
FEW = MANY // 10


def small_task(folder: Path) -> Path:
    orchestrator.new_task(folder, op_name="my_op")
    with (folder / "reference.py").open("a") as reference:
        reference.write("\ndef get_input_groups():\n    return [[torch.randn(600), torch.randn(600)]]\n")
    with (folder / "task.yaml").open("a") as settings:
        settings.write("  probe_seconds: 0\n")
    return folder


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


def over_ssh(task: Path, folder: Path) -> bool:
    folder.mkdir()
    with running_sshd(folder) as host:
        os.environ.update(host.variables)
        here = [*ORCHESTRATE, "build-and-verify", task]
        commands = [[sys.executable, "-c", "import torch"], here, [*here, "--remote", "card"]]
        for command in commands:
            run(*command)
        torch, local, remote = median_seconds(*(lambda each=each: run(*each) for each in commands))
    return report("what SSH adds to a warm run / import torch", remote - local, torch, "s", 1.5)


def batch(tasks: list[Path], *arguments: str) -> tuple[float, float]:
    """The seconds, and the peak memory in MiB of the command together with its Ray driver."""
    start, peaks = time.perf_counter(), {}
    processes = 2 if "--ray" in arguments else 1
    command = [*isolated(), *ORCHESTRATE, "verify", *tasks, *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        watched = [driver.pid]
        while driver.poll() is None:
            with contextlib.suppress(OSError, IndexError, psutil.Error):
                if len(watched) < processes:
                    below = psutil.Process(driver.pid).children(recursive=True)
                    watched += [each.pid for each in below if each.cmdline()[-1:] == ["RayJob"]]
                for pid in watched:
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(re.findall(r"VmHWM:\s+(\d+)", status)[0])
            time.sleep(0.05)
    if driver.returncode or len(peaks) != processes:
        sys.exit(f"The batch exited with {driver.returncode}, and {len(peaks)} processes were measured.")
    return time.perf_counter() - start, sum(peaks.values()) / 1024


def through_ray(task: Path) -> list[bool]:
    tasks = [shutil.copytree(task, task.with_name(f"op{number}")) for number in range(MANY + FEW)]
    # Each is new to its executor, so each is configured and linked. Compiled objects come from ccache.
    few, many = tasks[:FEW], tasks[FEW:]
    (_, local_few), (_, ray_few) = batch(few), batch(few, "--ray", "local")
    (local, local_many), (ray, ray_many) = batch(many), batch(many, "--ray", "local")
    return [
        report(f"{MANY} tasks through Ray / the local executor", ray, local, "s", 1.25),
        report(f"the local driver's memory, {MANY} tasks / {FEW}", local_many, local_few, "MiB", 1.2),
        report(f"the Ray driver's memory, {MANY} tasks / {FEW}", ray_many, ray_few, "MiB", 1.2),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ORCHESTRATE_CACHE_DIR=f"{scratch}/cache", ORCHESTRATE_TARGET="emulator")
        template = small_task(Path(scratch, "op"))
        met = [over_ssh(template, Path(scratch, "sshd"))]
        shutil.rmtree(template / ".orchestrate")
        sys.exit(not all(met + through_ray(template)))
