"""The time of one of torch's operators: that of a well tiled kernel, by the figures that the replay uses.

operators.csv gives each operator's kernels, and the vector instructions that an element takes. All of it is
assumed. `*` stands for the other operators that work element by element.
"""

import csv
import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from orchestrator.emulator.estimates.costs import OPERATORS_TABLE, Costs
from orchestrator.emulator.estimates.launches import PIPE_NAMES, estimate_of
from orchestrator.emulator.estimates.limits import least_us
from orchestrator.emulator.estimates.working_set import held_bytes
from orchestrator.emulator.trace import Pipe
from orchestrator.model.estimate import LAUNCH, CriticalLine, LaunchEstimate, Start, Timeline
from orchestrator.model.operator_calls import Operand, OperatorCall, Product
from orchestrator.system.source_lines import source_line

_REPEAT_BYTES = 256
_CUBE_SIDE = 16
_QUEUE_CALLS_OF_A_TILE = 4
_COPIES = ("copy", "to_copy", "clone")


@dataclass(frozen=True)
class _Recipe:
    kernels: int
    instructions: tuple[str, ...]


@dataclass(frozen=True)
class CostedOperator:
    costs: Costs
    start: Start
    call: OperatorCall
    missed_bytes: float
    written_back_bytes: float
    is_first: bool
    """Of its call."""

    @property
    def latency_us(self) -> float:
        return self._estimate.estimate.latency_us if self._estimate.estimate else 0

    def estimate(self) -> LaunchEstimate:
        return self._estimate

    def timeline(self) -> Timeline:
        """One bar: what its pipes do when is not known."""
        return Timeline(kernel=self.call.name, core=0, bars=[], core_ends_us=[], latency_us=self.latency_us)

    @cached_property
    def _estimate(self) -> LaunchEstimate:
        call, costs = self.call, self.costs
        recipe = _recipes().get(call.plain_name) or (_recipes()["*"] if call.sort == "pointwise" else None)
        if call.uncosted or recipe is None:
            where = f" ({Path(call.file).name}:{call.line})" if call.file else ""
            reason = f"{call.name} has no estimate, since {call.uncosted or 'the model has no cost for it'}"
            return LaunchEstimate(kernel=call.name, is_operator=True, no_estimate=f"{reason}{where}.")

        instructions = self._instructions(recipe)
        busy = self._busy_cycles(instructions)
        limiting = max(busy, key=busy.__getitem__)
        moved = sum(each.bytes for each in self._operands)
        shared = max(
            moved / costs["l2_rate"], (self.missed_bytes + self.written_back_bytes) / costs["hbm_rate"]
        )
        if shared > busy[limiting]:
            limiting = Pipe.MTE2 if call.reads else Pipe.MTE3
        # The first tile is loaded, and the last one stored, with nothing beside it.
        unhidden = (sum(busy.values()) - max(busy.values())) / self._tiles
        busy[limiting] = max(busy[limiting], shared)
        # Further kernels bring operands into the form that the main one needs, and so move them once more.
        gapped = [] if call.plain_name in _COPIES else [each for each in self._operands if _has_gaps(each)]
        converted = sum(each.bytes for each in gapped) + (moved if recipe.kernels > 1 else 0)
        kernels = recipe.kernels + len(gapped)
        working = busy[limiting] + unhidden + 2 * converted / costs["l2_rate"]

        first_us = costs["first_launch_us"] if self.is_first and self.start == "first_launch" else 0
        starting_us = first_us + kernels * (costs["launch_us"] + costs.microseconds(self._start_up_cycles()))
        latency = kernels * self._latency_cycles(instructions)
        text = source_line(call.file, call.line)
        lines = [
            CriticalLine(api=call.name, file=call.file, line=call.line, text=text, pipe=pipe, us=us)
            for pipe, us in (
                (LAUNCH, starting_us),
                (PIPE_NAMES[limiting], costs.microseconds(working + latency)),
            )
        ]
        read, written = (
            sum(min(each.bytes, each.span_bytes) for each in side) for side in (call.reads, call.writes)
        )
        arithmetic = max(
            self._vector_cycles(instructions) / costs.chip.vector_cores,
            self._cube_cycles() / costs.chip.cube_cores,
        )
        least = first_us + costs["launch_us"] + least_us(costs, self.start, read, written, arithmetic)
        pipe_us = {PIPE_NAMES[pipe]: costs.microseconds(cycles) for pipe, cycles in busy.items() if cycles}
        estimate = estimate_of(costs, lines, pipe_us, least, rough=True)
        estimate.start = self.start
        return LaunchEstimate(kernel=call.name, is_operator=True, estimate=estimate)

    @property
    def _operands(self) -> list[Operand]:
        return [*self.call.reads, *self.call.writes]

    @property
    def _largest_bytes(self) -> int:
        return max(self.call.elements * self.call.element_bytes, *(each.bytes for each in self._operands), 1)

    @property
    def _cores(self) -> int:
        wanted = math.ceil(self._largest_bytes / self.costs["operator_core_bytes"])
        return min(wanted, self.costs.chip.vector_cores)

    @property
    def _tiles(self) -> int:
        """Of each core."""
        return math.ceil(self._largest_bytes / self._cores / self.costs["operator_tile_bytes"])

    def _instructions(self, recipe: _Recipe) -> list[str]:
        call = self.call
        if not call.elements:
            return []
        instructions = [*recipe.instructions, *["Transpose"] * call.transposes]
        if self._is_widened(recipe.instructions):
            return [*instructions, *["Cast"] * min(len(self._operands), 3 if call.sort == "pointwise" else 2)]
        return [*instructions, *["Cast"] * call.casts]

    def _is_widened(self, instructions: tuple[str, ...] | list[str]) -> bool:
        """bfloat16 has no arithmetic, and float16 would lose too much over several steps."""
        return len(instructions) > {"bfloat16": 0, "float16": 2}.get(self.call.dtype, math.inf)

    def _vector_cycles(self, instructions: list[str]) -> float:
        """Summed over the cores."""
        width = 4 if self._is_widened(instructions) else max(self.call.element_bytes, 2)
        each = [self.costs.instructions[name] for name in instructions]
        per_repeat = sum(cost.wide_cycles if width > 2 else cost.narrow_cycles for cost in each)
        return per_repeat * self.call.elements * width / _REPEAT_BYTES

    def _cube_cycles(self) -> float:
        """Summed over the cores."""
        call = self.call
        # torch_npu lets convolutions, but not products of matrices, round float32 to HF32.
        kind = "hf32" if call.plain_name == "convolution" else "fp32"
        depth = self.costs[f"cube_depth_{({1: 'int8', 2: 'fp16'}).get(call.element_bytes, kind)}"]
        return sum(_result_tiles(each, _CUBE_SIDE) * math.ceil(each.k / depth) for each in call.products)

    def _busy_cycles(self, instructions: list[str]) -> dict[Pipe, float]:
        """Of one core."""
        costs, call, cores = self.costs, self.call, self._cores
        loading = sum(self._copy_cycles(each, costs["load_rate"]) for each in call.reads)
        loading += self.missed_bytes * max(0, 1 / costs["miss_rate"] - 1 / costs["load_rate"])
        busy = {
            Pipe.MTE2: loading / cores,
            Pipe.V: self._vector_cycles(instructions) / cores,
            Pipe.MTE3: sum(self._copy_cycles(each, costs["store_rate"]) for each in call.writes) / cores,
        }
        if call.products:
            shares = max(_result_tiles(each, costs["operator_cube_side"]) for each in call.products)
            cubes = min(shares, costs.chip.cube_cores)
            busy[Pipe.M] = self._cube_cycles() / cubes / costs["operator_cube_efficiency"]
        return busy

    def _copy_cycles(self, operand: Operand, rate: float) -> float:
        """Summed over the cores. Scattered runs are moved one by one, or picked from their whole span."""
        costs = self.costs
        each = costs["least_copy_cycles" if operand.is_indexed else "burst_cycles"]
        one_by_one = operand.bytes / operand.run_bytes * each
        picking = operand.bytes / _REPEAT_BYTES * costs.instructions["Gather"].wide_cycles
        streaming = max(operand.bytes, held_bytes(costs, operand)) / rate
        return max(streaming, min(one_by_one, operand.span_bytes / rate + picking))

    def _start_up_cycles(self) -> float:
        costs = self.costs
        fetch = costs["fetch_cycles"] * (1 if self.start == "warm" else costs["cold_fetch_factor"])
        return (
            self._cores * costs["block_dispatch_cycles"]
            + costs["operator_code_lines"] * fetch
            + costs["operator_scalar_instructions"] * costs["scalar_instruction_cycles"]
            + min(len(self._operands), 3) * _QUEUE_CALLS_OF_A_TILE * costs["queue_call_cycles"]
        )

    def _latency_cycles(self, instructions: list[str]) -> float:
        """Of the last tile, on its way through the pipes."""
        costs = self.costs
        load = costs["load_latency_cycles"] + (costs["miss_latency_cycles"] if self.missed_bytes else 0)
        vector = sum(costs.instructions[name].steps for name in instructions) * costs["vector_latency_cycles"]
        return (load if self.call.reads else 0) + vector + costs["store_latency_cycles"]


def _has_gaps(operand: Operand) -> bool:
    return not operand.is_indexed and operand.run_bytes < operand.bytes


def _result_tiles(product: Product, side: float) -> int:
    return product.count * math.ceil(product.m / side) * math.ceil(product.n / side)


@cache
def _recipes() -> dict[str, _Recipe]:
    with OPERATORS_TABLE.open(encoding="utf-8", newline="") as lines:
        return {
            name: _Recipe(int(row["kernels"]), tuple(row["instructions"].split()))
            for row in csv.DictReader(lines)
            for name in row["operators"].split()
        }
