"""Hints that take the whole run to give: what the failing cases share, and what caused a mismatch."""

import itertools

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.verify.protocol import Prepared, Trait

KEPT_STATE_HINT = (
    "It is right as the first call of a process, so an earlier call leaves something behind. "
    "If tiling or a buffer is cached, its key must hold every axis, the dtype and the arguments."
)
_SPOIL_VALUES = (
    "gm_out_of_bounds",
    "int32_overflow",
    "length_rounded_down",
    "operands_overlap",
    "output_uninitialised",
    "parameter_truncated",
    "rows_not_packed",
    "ub_out_of_bounds",
    "undefined_lanes",
)
_LARGE_ADVICE = (
    "Check what only these reach: later tiles, further cores, and counts too large for their type."
)
_SMALL_ADVICE = "Check what only these reach: idle cores, and a first tile that is also the last."


def with_the_sort_that_fails(
    findings: list[Finding], failed: list[Prepared], passed: list[Prepared]
) -> list[Finding]:
    if (sort := _sort_of(failed, passed)) is None:
        return findings
    fact = f"Only the case {sort.words} fails." if len(failed) == 1 else f"Only the cases {sort.words} fail."
    return with_hint(findings, fact, sort.advice)


def with_hint(findings: list[Finding], fact: str, advice: str = "") -> list[Finding]:
    """The judge's hint is a guess from one output, and gives way. Any other finding knows its cause."""
    causes = _causes(findings)

    def explained(finding: Finding) -> Finding:
        is_a_guess = finding.kind == "value_mismatch" and finding.case not in causes
        hint = f"{fact} {advice}" if is_a_guess else f"{finding.hint} {fact}"
        is_of_a_case = finding.case is not None and finding.severity == "error" and finding.source == "kernel"
        return msgspec.structs.replace(finding, hint=hint.strip()) if is_of_a_case else finding

    return list(map(explained, findings))


def pointing_at_causes(findings: list[Finding]) -> list[Finding]:
    """A rule that the kernel broke at a known line says more than its wrong values do."""
    causes = _causes(findings)

    def pointed(finding: Finding) -> Finding:
        if finding.kind != "value_mismatch" or (cause := causes.get(finding.case)) is None:
            return finding
        hint = f"The likely cause is the {cause.kind} at {cause.file}:{cause.line}."
        return msgspec.structs.replace(finding, hint=hint)

    return list(map(pointed, findings))


def _causes(findings: list[Finding]) -> dict[int | None, Finding]:
    """The first of each case."""
    return {each.case: each for each in reversed(findings) if each.line and each.kind in _SPOIL_VALUES}


def _sort_of(failed: list[Prepared], passed: list[Prepared]) -> Trait | None:
    shared = [trait for trait in failed[0].traits if all(trait in case.traits for case in failed)]
    fitting = [trait for trait in shared if not any(trait in case.traits for case in passed)]
    by_size = _by_size(failed, passed)
    if not fitting:
        return _by_two_traits(shared, passed) or by_size
    # Few cases may fit several sorts, and then the likeliest is only a guess.
    sizes_tell = len(failed) + len(passed) > 2
    if others := [trait.words for trait in (*fitting[1:], by_size if sizes_tell else None) if trait]:
        return Trait(fitting[0].words, f"{fitting[0].advice} The other suspect is cases {others[0]}.")
    return fitting[0]


def _by_two_traits(shared: list[Trait], passed: list[Prepared]) -> Trait | None:
    for first, second in itertools.combinations(shared, 2):
        if not any(first in case.traits and second in case.traits for case in passed):
            return Trait(f"{first.words} and {second.words}", f"{first.advice} {second.advice}")
    return None


def _by_size(failed: list[Prepared], passed: list[Prepared]) -> Trait | None:
    if not all(case.sizes for case in (*failed, *passed)):
        return None
    for name in failed[0].sizes:
        most = max(case.sizes[name] for case in passed)
        if all(case.sizes[name] > most for case in failed):
            return Trait(f"with more than {most:,} {name}", _LARGE_ADVICE)
    for name in failed[0].sizes:
        least = min(case.sizes[name] for case in passed)
        if all(case.sizes[name] < least for case in failed):
            return Trait(f"with fewer than {least:,} {name}", _SMALL_ADVICE)
    return None
