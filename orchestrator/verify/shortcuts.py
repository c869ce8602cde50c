"""Decides from what the workers saw whether a result is the work of the task's own kernels."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from orchestrator.model.findings import Finding, errors_in
from orchestrator.task import operators
from orchestrator.task.checks import Checks
from orchestrator.verify.protocol import SIZEABLE_ELEMENTS, Judged, OperatorUse, Prepared, Ran

_FEW_BYTES = 256
_TOKEN_SHARE = 0.02
_OWN_KERNEL_HINT = (
    "Compute the result in the task's own kernel, for every shape. Raise an error for any that it cannot do."
)


@dataclass(frozen=True)
class Trial:
    """All that is known about one case."""

    facts: Prepared
    ran: Ran
    verdicts: list[Judged]

    @property
    def first(self) -> Judged:
        return self.verdicts[0]

    @property
    def is_right_without_kernels(self) -> bool:
        without = next((verdict for verdict in self.verdicts if verdict.call.purpose == "suppressed"), None)
        # A model that only checks its kernel against torch fails without it, and yet returns torch's result.
        return not without.findings if without else self.ran.bypasses_operators

    def is_mostly_torchs(self, checks: Checks) -> bool:
        """A kernel that rewrites a few elements of what torch has computed."""
        without = [output for v in self.verdicts if v.call.purpose == "suppressed" for output in v.outputs]
        has_few_wrong = sum(o.wrong_elements for o in without) < _TOKEN_SHARE * min(
            (o.elements for o in without if o.wrong_elements), default=0
        )
        has_torch = any(not operators.is_allowed(use.name, checks.allow_ops) for use in self.ran.operators)
        return has_few_wrong and has_torch and not self.facts.is_sparse_update


def needs_work(facts: Prepared) -> bool:
    return facts.output_elements > 0 and facts.guess is None


def findings_of(trials: list[Trial], checks: Checks) -> Iterator[Finding]:
    """For each case, causes come before their consequences."""
    demanding = [trial for trial in trials if needs_work(trial.facts)]
    never_launches = not any(trial.first.call.launches for trial in trials)
    never_depends = all(trial.is_right_without_kernels for trial in demanding)
    for trial in trials:
        is_idle = trial.first.call.launches == 0 and (never_launches or needs_work(trial.facts))
        # With a few elements, what a kernel leaves as it was may be right by chance.
        is_telling = never_depends or trial.facts.input_elements >= SIZEABLE_ELEMENTS
        if is_idle:
            shortcut: Finding | None = _no_kernel(trial.ran)
        elif _is_cached(trial):
            shortcut = _cached_result()
        elif needs_work(trial.facts) and trial.is_right_without_kernels and is_telling:
            shortcut = _kernel_unused(trial.ran, "The output")
        elif trial.is_mostly_torchs(checks):
            shortcut = _kernel_unused(trial.ran, f"Over {1 - _TOKEN_SHARE:.0%} of the output")
        else:
            shortcut = None
        lesser = [*_host_compute(trial, checks), *_operators(trial.ran.operators, checks)]
        causes = [shortcut] if shortcut else lesser
        wrong = _wrong_outputs(trial, is_explained=shortcut is not None)
        for finding in (*trial.ran.findings, *causes, *wrong):
            yield msgspec.structs.replace(finding, case=trial.facts.case)


def on_probe(facts: Prepared, ran: Ran, checks: Checks) -> list[Finding]:
    """Falling back to torch is no way to pass a shape."""
    if needs_work(facts) and ran.calls[0].launches == 0:
        return [_no_kernel(ran)]
    return errors_in([*ran.findings, *_operators(ran.operators, checks)])


def _is_cached(trial: Trial) -> bool:
    later = trial.verdicts[1:]
    stops_launching = needs_work(trial.facts) and any(verdict.call.launches == 0 for verdict in later)
    return not trial.first.findings and (stops_launching or any(verdict.is_stale for verdict in later))


def _wrong_outputs(trial: Trial, is_explained: bool) -> list[Finding]:
    wrong = next((v for v in trial.verdicts if v.findings and v.call.purpose != "suppressed"), None)
    if wrong is None or wrong is trial.first:
        return trial.first.findings
    when = {
        "second": "With other values in the same tensors",
        "config": f"With the autotune config {wrong.call.config[1]}",
    }.get(wrong.call.purpose, "After many calls")
    findings = [] if is_explained else wrong.findings
    return [msgspec.structs.replace(finding, message=f"{when}: {finding.message}") for finding in findings]


def _no_kernel(ran: Ran) -> Finding:
    file, line = _place(ran.operators)
    message = f"ModelNew launches no kernel of the task.{_instead(ran)}"
    return Finding(kind="no_kernel", message=message, hint=_OWN_KERNEL_HINT, file=file, line=line)


def _kernel_unused(ran: Ran, what: str) -> Finding:
    file, line = _place(ran.operators)
    message = f"{what} does not depend on the task's kernels.{_instead(ran)}"
    return Finding(kind="kernel_unused", message=message, hint=_OWN_KERNEL_HINT, file=file, line=line)


def _cached_result() -> Finding:
    return Finding(
        kind="cached_result",
        message="A later call gives an earlier call's result, or launches no kernel.",
        hint="Compute every call from its inputs. Tiling may be cached; results may not.",
    )


def _instead(ran: Ran) -> str:
    if ran.operators:
        return f" It has torch compute {_listed(ran.operators)}."
    return " It copies data to the host." if ran.bytes_to_host else ""


def _host_compute(trial: Trial, checks: Checks) -> Iterator[Finding]:
    copied, given = trial.ran.bytes_to_host, trial.facts.input_bytes
    if copied > _FEW_BYTES and 3 * copied >= given and "to_host" not in checks.allow_ops:
        yield Finding(
            kind="host_compute",
            message="ModelNew copies a third or more of its data to the host, where work is not timed.",
            hint="Keep the data on the device, or put to_host under `allow_ops` in task.yaml.",
        )


def _operators(used: list[OperatorUse], checks: Checks) -> Iterator[Finding]:
    unasked = [use for use in used if not operators.is_allowed(use.name, checks.allow_ops)]
    heavy = [use for use in unasked if use.is_vendors or operators.heavy_family(use.name)]
    for use in heavy:
        yield operators.heavy_finding(use.name, use.is_vendors, use.file, use.line)
    if light := [use for use in unasked if use not in heavy]:
        file, line = _place(light)
        yield Finding(
            kind="torch_compute",
            severity="warning",
            message=f"Beside its kernels, ModelNew has torch compute {_listed(light)}.",
            hint="Move that work into the kernel, or list those names under `allow_ops` in task.yaml.",
            file=file,
            line=line,
        )


def _listed(used: list[OperatorUse]) -> str:
    return ", ".join(sorted(use.name for use in used))


def _place(used: list[OperatorUse]) -> tuple[str | None, int | None]:
    return (used[0].file, used[0].line) if used else (None, None)
