"""Writes the trace of a launch: the instructions that Ascend's compiler would make of its operations.

This package alone needs the orchestrator, for the format. It is imported only when a trace is asked for.
"""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from triton.runtime import interpreter

from ..values import builder, notes
from .allocations import Allocations
from .events import Recorder
from .operations import Operations

# These do no work, or do it through others of the builder's operations.
_UNOBSERVED = frozenset(
    """load store atomic_load atomic_store idiv make_range print assert assume get_program_id get_num_programs
    make_tensor_descriptor descriptor_load descriptor_store descriptor_gather descriptor_scatter
    make_block_ptr advance tensor_pointer_load tensor_pointer_store""".split()  # noqa: SIM905
)
_OBSERVED = [
    name for name in dir(builder) if name.startswith("create_") and name[len("create_") :] not in _UNOBSERVED
]
_launches = itertools.count(1)


@contextlib.contextmanager
def tracing(folder: str, kernel: str, programs: int, given: Mapping[str, Any]) -> Iterator[dict[str, object]]:
    """Gives what the launch log is to say of it, which is filled in at the end."""
    path = Path(folder) / f"{os.getpid()}-triton-{next(_launches):08}.trace"
    with path.open("wb", buffering=0) as file:
        recorder = Recorder(file, kernel, programs, is_multibuffered=bool(given.get("multibuffer", True)))
        operations, said = Operations(recorder, Allocations(given.values())), dict[str, object]()
        with _observing(operations):
            yield said
        recorder.finish()
    said.update(trace=path.name, lines=operations.transfers.lines())


@contextlib.contextmanager
def _observing(operations: Operations) -> Iterator[None]:
    def observed(operation: Callable[..., Any], name: str) -> Callable[..., Any]:
        see = operations.observer(name)

        def perform(*operands: Any, **keywords: Any) -> Any:
            result = operation(*operands, **keywords)
            see(result, *operands)
            return result

        return perform

    def method(owner: type, name: str, around: Callable[..., Any]) -> tuple[object, str, Callable[..., Any]]:
        inner = partial(around, getattr(owner, name))
        return owner, name, lambda *arguments, **keywords: inner(*arguments, **keywords)

    replacements = [
        *((builder, name, observed(getattr(builder, name), name[len("create_") :])) for name in _OBSERVED),
        (notes, "listener", lambda name, *values: operations.observer(name)(*values)),
        method(interpreter.ReduceOps, "apply_impl", operations.reduce),
        method(interpreter.ScanOps, "apply_impl", operations.scan),
        # Triton made its own functions before our class took the place of its base.
        method(interpreter.InterpretedFunction.__base__, "__call__", operations.call),
    ]
    with contextlib.ExitStack() as restoring:
        for owner, name, replacement in replacements:
            restoring.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        yield
