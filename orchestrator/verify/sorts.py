"""Says what the cases that fail have in common, and those that pass lack."""

import itertools

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.verify.protocol import Prepared, Trait

KEPT_STATE_HINT = (
    "It is right as the first call of a process, so an earlier call leaves something behind. "
    "If tiling or a buffer is cached, its key must hold every axis, the dtype and the arguments."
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

    def explained(finding: Finding) -> Finding:
        hint = f"{fact} {advice}" if finding.kind == "value_mismatch" else f"{finding.hint} {fact}"
        is_of_a_case = finding.case is not None and finding.severity == "error" and finding.source == "kernel"
        return msgspec.structs.replace(finding, hint=hint.strip()) if is_of_a_case else finding

    return list(map(explained, findings))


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
