"""The cases of a bench file."""

from collections.abc import Iterable, Mapping
from typing import Any

from orchestrator.model.errors import UsageError
from orchestrator.profiling.collectors.plan import Plan

CONTRACT_HINT = "docs/profile-bench.md describes the bench file."


def select_case(cases: object, wanted: str | None) -> Mapping[str, Any]:
    if not isinstance(cases, Iterable):
        raise UsageError("build_bench_cases() does not return a list of cases.", CONTRACT_HINT)
    by_id: dict[str, Mapping[str, Any]] = {}
    for position, case in enumerate(cases):
        name = case.get("id") if isinstance(case, Mapping) else None
        if not isinstance(name, str) or not name.strip():
            raise UsageError(
                f"Bench case {position} is not a mapping with a non-empty string as `id`.", CONTRACT_HINT
            )
        if name in by_id:
            raise UsageError(f"Two bench cases have the id {name!r}.", "Give each its own.")
        by_id[name] = case
    if not by_id:
        raise UsageError("build_bench_cases() returns no case.", CONTRACT_HINT)
    if wanted is None and len(by_id) == 1:
        return next(iter(by_id.values()))
    if wanted is None or wanted not in by_id:
        several, unknown = f"There are {len(by_id)} bench cases.", f"No bench case has the id {wanted!r}."
        hint = f"Choose one with --case-id: {', '.join(by_id)}."
        raise UsageError(several if wanted is None else unknown, hint)
    return by_id[wanted]


def plan_of(case: Mapping[str, Any]) -> Plan:
    counts = {key: case.get(key, getattr(Plan, key)) for key in ("warmup", "repeats")}
    for key, least in (("warmup", 0), ("repeats", 1)):
        if type(counts[key]) is not int or counts[key] < least:
            message = f"Bench case {case['id']!r} has {key} = {counts[key]!r}."
            raise UsageError(message, f"It must be a whole number, {least} or more.")
    return Plan(**counts)
