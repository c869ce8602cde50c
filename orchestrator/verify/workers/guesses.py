"""Finds out whether a case is too weak to fail: whether an answer that computes nothing would pass."""

from collections.abc import Iterator
from typing import Any

import torch

from orchestrator.verify.protocol import SIZEABLE_ELEMENTS, VerifyJob
from orchestrator.verify.workers import accuracy, tensors
from orchestrator.verify.workers.expected import Expected
from orchestrator.verify.workers.rules import ExpectedOutput, wrong_elements

_SAMPLES = 512


def guess_that_passes(job: VerifyJob, inputs: list[Any], expected: Expected) -> str | None:
    guesses = []
    for name, native in expected["native"].items():
        if native is None or native.numel() == 0:
            continue
        wanted = ExpectedOutput.of(expected, name, job.checks, job.rule)
        guess = next(
            (words for words, values in _guesses(wanted.native, inputs) if _passes(values, wanted)), None
        )
        if guess is None:
            return None
        guesses.append(guess)
    return " and ".join(dict.fromkeys(guesses)) or None


def is_sparse_update(inputs: list[Any], expected: Expected) -> bool:
    outputs = (output for output in expected["native"].values() if output is not None and output.numel())
    for native in map(torch.flatten, outputs):
        step = len(native) // _SAMPLES | 1
        for _, guess in _guesses(native, inputs):
            if (accuracy.widen(guess[::step]) == accuracy.widen(native[::step])).float().mean() > 0.9:
                return True
    return False


def _guesses(native: torch.Tensor, inputs: list[Any]) -> Iterator[tuple[str, torch.Tensor]]:
    yield "zeros", native.new_zeros(()).expand(native.shape)
    for position, argument in enumerate(inputs):
        for tensor in tensors.tensors_in(argument):
            is_convertible = tensor.layout == torch.strided and tensor.is_complex() == native.is_complex()
            if tensor.numel() == len(native) and is_convertible:
                yield f"a copy of input {position}", tensor.flatten()
    if len(native) >= SIZEABLE_ELEMENTS or native.dtype == torch.bool:
        few = native[:: len(native) // _SAMPLES | 1]
        middle = few[0] if accuracy.is_exact(few) else accuracy.widen(few).mean()
        yield "a constant", middle.expand(native.shape)


def _passes(guess: torch.Tensor, wanted: ExpectedOutput) -> bool:
    """Nearly every guess fails on a sample already."""
    for step in dict.fromkeys([len(guess) // _SAMPLES | 1, 1]):
        if wrong_elements(guess[::step].to(wanted.native.dtype), wanted.every(step)).any():
            return False
    return True
