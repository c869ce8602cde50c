"""Makes a task's cases, and has its reference compute what is expected for them."""

import contextlib
import itertools
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch

from orchestrator.model.limits import MOST_CASES
from orchestrator.model.operator_calls import OperatorCall
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.system.jobs import Channel
from orchestrator.task.model import INPUT_FACTORIES
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Described, Prepared, VerifyJob
from orchestrator.verify.workers import models, tensors, traits, variants
from orchestrator.verify.workers.device import open_device
from orchestrator.verify.workers.expected import Expected
from orchestrator.verify.workers.guesses import guess_that_passes, is_sparse_update
from orchestrator.verify.workers.operator_log import encoded
from orchestrator.verify.workers.reference_model import Reference
from orchestrator.verify.workers.resizing import axes_of

# From the models' seed, an input would repeat a weight, and a kernel could confuse the two unnoticed.
_SEED_MASKS = (0x9E3779B9, 0x7F4A7C15)


def prepare_cases(job: VerifyJob, channel: Channel) -> None:
    with imported_reference(job, channel) as module:
        channel.send(Began("making the inputs", _seconds(job)))
        tensors.save(_as_arguments(module.get_init_inputs(), "get_init_inputs()"), job.data_file("init"))
        cases = first_cases(job, module)
        # Saved first, since a factory may refill the same tensors.
        for index, inputs in enumerate(cases):
            tensors.save(inputs, job.data_file("inputs-0", index))
        descriptions = [tensors.describe_all(inputs) for inputs in cases]
        cases = _make_cases(module, job.seed ^ _SEED_MASKS[1])
        for index in range(len(descriptions)):
            again = cases[index] if index < len(cases) else None
            second = variants.second_values(variants.load_inputs(job, index, 0), again)
            tensors.save(second, job.data_file("inputs-1", index))
        del cases
        channel.send(Described(descriptions))
        _expect_cases(job, channel, module, range(len(descriptions)))


def expect_more(job: VerifyJob, channel: Channel) -> None:
    """For the calls that the job lists, or else for its cases, which an earlier job has made."""
    with imported_reference(job, channel) as module:
        if not job.calls:
            _expect_cases(job, channel, module, job.cases)
            return
        reference = constructed_reference(job, channel, module)
        for case, calls in job.calls.items():
            for call in calls:
                channel.send(Began("running Model", _seconds(job), case))
                expected = reference.expect(variants.load_inputs(job, case, call.variant))
                tensors.save(expected, job.expected_file(case, call.variant))


@contextlib.contextmanager
def imported_reference(job: VerifyJob, channel: Channel, file: str = "") -> Iterator[ModuleType]:
    channel.send(Began("opening the device", SETUP_SECONDS, runs_task_code=False))
    with open_device(job.device)[1]:
        channel.send(Began(f"importing {file or job.file}", _seconds(job), is_reference=True))
        yield models.import_file(job, file)


def first_cases(job: VerifyJob, module: ModuleType) -> list[list[Any]]:
    return _make_cases(module, job.seed ^ _SEED_MASKS[0])


def constructed_reference(job: VerifyJob, channel: Channel, module: ModuleType) -> Reference:
    channel.send(Began("constructing Model", _seconds(job)))
    return Reference(job, models.construct(job, module, models.init_arguments(job)))


def facts_of(job: VerifyJob, case: int, inputs: list[Any], expected: Expected) -> Prepared:
    given = tensors.tensors_in(inputs)
    return Prepared(
        case=case,
        description=tensors.describe_all(inputs),
        input_elements=sum(tensor.numel() for tensor in given),
        input_bytes=sum(tensor.numel() * tensor.element_size() for tensor in given),
        output_elements=sum(output.numel() for output in expected["native"].values() if output is not None),
        dtypes=" ".join(map(tensors.dtype_name, given)),
        guess=guess_that_passes(job, inputs, expected),
        is_sparse_update=is_sparse_update(inputs, expected),
    )


def _expect_cases(job: VerifyJob, channel: Channel, module: ModuleType, cases: range | list[int]) -> None:
    reference = constructed_reference(job, channel, module)
    is_estimated = COLLECTORS[job.collector].cache_policy is None
    for case in cases:
        results, operators = [], []
        for variant in (0, 1):
            channel.send(Began("running Model", _seconds(job), case))
            results.append(reference.expect(variants.load_inputs(job, case, variant), is_estimated))
            operators.append(reference.operators)
            tensors.save(results[-1], job.expected_file(case, variant))
        _save_operators(job, case, *operators)
        inputs = variants.load_inputs(job, case, 0)
        facts = facts_of(job, case, inputs, results[0])
        facts.note, facts.neutral_weights = reference.no_float64, reference.neutral_weights
        facts.traits, facts.sizes = traits.traits_of(inputs), traits.sizes_of(inputs)
        facts.axes = len(axes_of(inputs))
        channel.send(facts)
    tensors.save([reference.weights, sorted(reference.changed_weights)], job.data_file("weights"))


def _save_operators(
    job: VerifyJob, case: int, first: list[OperatorCall] | None, second: list[OperatorCall] | None
) -> None:
    """A device warms up first, so what only the first call does is left out."""
    if first is None or second is None:
        return
    repeated = {(call.name, call.file, call.line) for call in second}
    lasting = [call for call in first if (call.name, call.file, call.line) in repeated]
    for variant, calls in enumerate((lasting, second)):
        job.operators_file(case, variant).write_bytes(encoded(calls))


def _seconds(job: VerifyJob) -> float:
    """The limit is the kernel's. A reference in float64 on the CPU may be far slower."""
    return max(job.timeout, SETUP_SECONDS)


def _make_cases(module: ModuleType, seed: int) -> list[list[Any]]:
    name = next((name for name in INPUT_FACTORIES if hasattr(module, name)), INPUT_FACTORIES[-1])
    models.seed_everything(seed)
    made = getattr(module, name)()
    listed = [made] if name == INPUT_FACTORIES[-1] else itertools.islice(made, MOST_CASES + 1)
    cases = [_as_arguments(case, f"{name}()") for case in listed]
    if len(cases) > MOST_CASES:
        raise ValueError(f"{name}() gave more than {MOST_CASES:,} cases, which is the limit")
    if not cases:
        raise ValueError(f"{name}() gave no cases")
    return [tensors.map_tensors(case, torch.Tensor.detach) for case in cases]


def _as_arguments(value: Any, source: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise TypeError(f"{source} must give a list of arguments, not a {type(value).__name__}")
    return list(value)
