"""The emulator's recording as profile-report takes it: torch's operators count among the kernels."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from orchestrator.profiling.model import KernelTotal, Profile, Selection
from orchestrator.profiling.readers.launch_log import read_launch_log


def read_with_operators(paths: Sequence[Path], selection: Selection) -> Profile:
    """As a device's profile has them. The reference's recording has nothing else."""
    profile = read_launch_log(paths, selection)
    operators = Counter(launch.kernel for launch in profile.read_launches() if launch.work is None)
    profile.totals += [KernelTotal(kernel=kernel, launches=count) for kernel, count in operators.items()]
    return profile
