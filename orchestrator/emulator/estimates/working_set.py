"""Which operands of a call's torch operators are in L2, judged by what has passed since their last use."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.emulator.estimates.costs import Costs
from orchestrator.model.estimate import Start
from orchestrator.model.operator_calls import Operand, OperatorCall

Step = OperatorCall | int
"""An operator, or the distinct bytes of a launch."""
_Part = tuple[int, int, int]


def held_bytes(costs: Costs, operand: Operand) -> float:
    """L2 takes whole lines."""
    line = costs["l2_line_bytes"]
    lines = operand.bytes / operand.run_bytes * math.ceil(operand.run_bytes / line)
    return min(lines * line, operand.span_bytes)


def distinct_bytes(costs: Costs, steps: Iterable[Step]) -> float:
    parts: dict[int, set[Operand]] = defaultdict(set)
    launched = 0
    for step in steps:
        if isinstance(step, int):
            launched += step
        for operand in _operands(step):
            parts[operand.buffer].add(operand)
    return launched + sum(
        min(max(each.buffer_bytes for each in operands), sum(held_bytes(costs, each) for each in operands))
        for operands in parts.values()
    )


def hbm_bytes(costs: Costs, start: Start, steps: Sequence[Step]) -> Iterator[tuple[float, float]]:
    """For each step, what it reads from HBM, and what goes back there to make room for its results."""
    room = costs["l2_bytes"]
    fits = distinct_bytes(costs, steps) <= room
    used_at: dict[_Part, float] = {}
    passed = 0.0
    # A warm call follows another like it.
    for is_recorded in (False, True) if start == "warm" else (True,):
        for step in steps:
            size = step if isinstance(step, int) else sum(held_bytes(costs, each) for each in _operands(step))
            # Operands stream side by side, so a byte is used in the middle of its step, on average.
            now, passed = passed + size / 2, passed + size
            read = written = 0.0
            for index, operand in enumerate(_operands(step)):
                last = max(used_at.get(part, -math.inf) for part in (_part(operand), _whole(operand)))
                if now - last < math.inf if fits else now - last <= room:
                    continue
                if isinstance(step, OperatorCall) and index < len(step.reads):
                    read += held_bytes(costs, operand)
                else:
                    written += held_bytes(costs, operand)
            used_at.update((_part(operand), now) for operand in _operands(step))
            if is_recorded:
                yield read, 0 if fits or passed <= room else written * min(1, (passed - room) / max(size, 1))


def _operands(step: Step) -> list[Operand]:
    return [] if isinstance(step, int) else [*step.reads, *step.writes]


def _part(operand: Operand) -> _Part:
    is_whole = operand.bytes >= operand.buffer_bytes
    return _whole(operand) if is_whole else (operand.buffer, operand.offset, operand.bytes)


def _whole(operand: Operand) -> _Part:
    return operand.buffer, 0, -1
