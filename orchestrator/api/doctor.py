"""What each target found on this machine, and what it lacks."""

from dataclasses import dataclass

from orchestrator.targets.base import Check
from orchestrator.targets.selection import all_targets, select_target


@dataclass(frozen=True)
class TargetReport:
    name: str
    ready: bool
    checks: list[Check]


@dataclass(frozen=True)
class Diagnosis:
    auto_target: str
    """What `--target auto` takes to run a task."""
    auto_reason: str
    targets: list[TargetReport]

    @property
    def ready(self) -> bool:
        return any(target.ready and target.name == self.auto_target for target in self.targets)


def diagnose() -> Diagnosis:
    chosen, reason = select_target("auto", needs_device=True)
    reports = []
    for target in all_targets():
        checks = target.checks()
        reports.append(TargetReport(target.name, all(check.status != "missing" for check in checks), checks))
    return Diagnosis(chosen.name, reason, reports)
