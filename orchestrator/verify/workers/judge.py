"""Compares what ModelNew returned with the reference's outputs. This process imports neither."""

import numpy
import torch

from orchestrator.findings import Finding
from orchestrator.results import OutputComparison, WrongElement
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Job, Judged
from orchestrator.verify.workers import accuracy
from orchestrator.verify.workers.channel import Channel
from orchestrator.verify.workers.tensors import Outputs, describe, dtype_name, load_outputs

_MOST_RANGES = 8
_MOST_EXAMPLES = 3


def judge_cases(job: Job, channel: Channel) -> None:
    for case in job.cases:
        channel.send(Began("comparing the outputs", SETUP_SECONDS, case, runs_task_code=False))
        actual, native, golden = (
            load_outputs(job.data_file(name, case)) for name in ("actual", "native", "golden")
        )
        channel.send(Judged(case, *judge(actual, native, golden)))


def judge(actual: Outputs, native: Outputs, golden: Outputs) -> tuple[list[OutputComparison], list[Finding]]:
    if actual.keys() != native.keys():
        message = f"ModelNew returned {_summary(actual)}, but the reference returned {_summary(native)}."
        return [], [
            Finding(kind="output_mismatch", message=message, hint="Return the same outputs, in order.")
        ]
    comparisons, findings = [], []
    for name, expected in native.items():
        got = actual[name]
        if finding := _compare_kinds(name, got, expected):
            findings.append(finding)
        elif got is not None and expected is not None:
            wide = golden.get(name)
            usable = wide is not None and wide.shape == expected.shape
            comparison = _compare_values(
                name, got, expected, wide if wide is not None and usable else expected
            )
            comparisons.append(comparison)
            if comparison.wrong_elements:
                findings.append(_value_finding(comparison))
    return comparisons, findings


def _summary(outputs: Outputs) -> str:
    return ", ".join(f"{name} = {describe(value)}" for name, value in outputs.items()) or "nothing"


def _compare_kinds(name: str, got: torch.Tensor | None, expected: torch.Tensor | None) -> Finding | None:
    if got is None or expected is None:
        kind, hint = ("" if got is expected else "output_mismatch"), "Return what the reference returns."
    elif got.shape != expected.shape:
        kind, hint = "shape_mismatch", "Allocate the output with the reference's shape."
    else:
        kind, hint = (
            ("" if got.dtype == expected.dtype else "dtype_mismatch"),
            "Return the reference's dtype.",
        )
    message = f"{name} is {describe(got)}, but the reference gives {describe(expected)}."
    return Finding(kind=kind, message=message, hint=hint) if kind else None


def _compare_values(
    name: str, actual: torch.Tensor, native: torch.Tensor, golden: torch.Tensor
) -> OutputComparison:
    shape = list(native.shape)
    actual, native, golden = actual.flatten(), native.flatten(), golden.flatten()
    expected = native if accuracy.is_exact(native) else golden
    wrong = numpy.flatnonzero(accuracy.wrong_elements(actual, native, golden).numpy())
    errors = (accuracy.widen(actual) - accuracy.widen(expected)).abs().nan_to_num_(nan=-1.0, posinf=-1.0)
    largest = float(errors.max()) if len(errors) else -1.0
    breaks = numpy.flatnonzero(numpy.diff(wrong) > 1)
    firsts, lasts = (
        [*wrong[:1], *wrong[breaks[:_MOST_RANGES] + 1]],
        [*wrong[breaks[:_MOST_RANGES]], *wrong[-1:]],
    )
    return OutputComparison(
        name=name,
        shape=shape,
        dtype=dtype_name(native),
        elements=len(native),
        wrong_elements=len(wrong),
        max_abs_error=largest if largest >= 0 else None,
        wrong_ranges=[(int(first), int(last)) for first, last in zip(firsts, lasts, strict=True)][
            :_MOST_RANGES
        ],
        examples=[
            WrongElement(
                index=[int(i) for i in numpy.unravel_index(flat, shape)] if shape else [],
                expected=_number(expected[flat]),
                actual=_number(actual[flat]),
            )
            for flat in wrong[:_MOST_EXAMPLES]
        ],
    )


def _number(value: torch.Tensor) -> str:
    return str(value.item()) if accuracy.is_exact(value) else f"{accuracy.widen(value).item():.8g}"


def _value_finding(comparison: OutputComparison) -> Finding:
    wrong, ranges = comparison.wrong_elements, comparison.wrong_ranges[:_MOST_EXAMPLES]
    places = ", ".join(f"{first}" if first == last else f"{first}-{last}" for first, last in ranges)
    if sum(last - first + 1 for first, last in ranges) < wrong:
        places += " and further on"
    lines = [
        f"{comparison.name} is wrong in {wrong:,} of {comparison.elements:,} elements, at {places}.",
        *(f"  {item.index}: expected {item.expected}, got {item.actual}" for item in comparison.examples),
    ]
    return Finding(kind="value_mismatch", message="\n".join(lines), hint=_hint(comparison))


def _hint(comparison: OutputComparison) -> str:
    if all(item.actual == "nan" for item in comparison.examples):
        return "NaN is what fresh memory holds on the emulator: check that every tile and tail is written."
    if comparison.wrong_elements > 0.9 * comparison.elements:
        return "Nearly all are wrong: check the arithmetic, the dtype and the order of the operands."
    return "Only a part is wrong: check the offsets of cores and tiles, the tail, and the precision of sums."
