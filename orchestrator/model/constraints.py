"""WA's hard limits on a run's metrics."""

import operator
from collections.abc import Iterator, Mapping
from typing import Literal

import msgspec

from orchestrator.model.findings import Finding

Comparison = Literal["<=", ">=", "<", ">", "=="]
_HOLDS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "==": operator.eq}
_ESTIMATED = "estimated_"


class Limit(msgspec.Struct, frozen=True):
    op: Comparison
    value: float


class Constraint(msgspec.Struct, kw_only=True):
    metric: str
    op: Comparison
    value: float
    measured: float | None
    status: Literal["passed", "failed", "not_run"]


def check_constraints(limits: Mapping[str, Limit], metrics: object) -> Iterator[Constraint]:
    for metric, limit in limits.items():
        checked = Constraint(metric=metric, op=limit.op, value=limit.value, measured=None, status="not_run")
        measured = None if metric.startswith(_ESTIMATED) else getattr(metrics, metric, None)
        if isinstance(measured, int | float):
            checked.measured = measured
            checked.status = "passed" if _HOLDS[limit.op](measured, limit.value) else "failed"
        yield checked


def findings_of(constraints: list[Constraint]) -> Iterator[Finding]:
    for each in constraints:
        rule = f"{each.metric} {each.op} {each.value:g}"
        if each.status == "failed":
            message = f"{each.metric} is {each.measured:g}, and the task demands {rule}."
            yield Finding(kind="constraint_violated", message=message, file="task.yaml")
        elif each.status == "not_run":
            yield Finding(
                kind="constraint_not_run",
                severity="warning",
                source="infra",
                message=f"The constraint {rule} was not run, because {each.metric} was not measured.",
                hint="`build-and-verify` on a device measures times, such as latency_us, and speedup_vs_ref. "
                "An estimate neither meets nor breaks a constraint.",
                file="task.yaml",
            )
