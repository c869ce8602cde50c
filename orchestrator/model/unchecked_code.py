"""Findings about what the emulator lacks, and about code that its compiler left out for that reason."""

from collections.abc import Iterable

from orchestrator.model.findings import Finding

UNCHECKED = "code_unchecked"


def unsupported(what: str, file: str | None, line: int | None) -> Finding:
    return Finding(
        kind="unsupported_arch" if what.startswith("the arch ") else "unsupported_api",
        source="infra",
        message=f"The emulator lacks {what}.",
        hint="This is no verdict on the kernel. Use --target npu, or what docs/emulator-api.md lists.",
        file=file,
        line=line,
    )


def without_a_verdict(findings: Iterable[Finding]) -> list[Finding]:
    """For when nothing else was compiled: each warning that code was left out becomes an error."""
    return [
        unsupported(
            each.message.removeprefix("The emulator lacks ").partition(", so ")[0], each.file, each.line
        )
        if each.kind == UNCHECKED
        else each
        for each in findings
    ]
