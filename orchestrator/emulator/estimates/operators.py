"""The time of one of torch's operators: that of a well tiled kernel, by the figures that the replay uses.

operators.csv gives each operator's kernels, and the vector instructions that an element takes. All of it is
assumed. `*` stands for the other operators that work element by element.
"""

import csv
import math
from dataclasses import dataclass
from functools import cache, cached_property

import msgspec
from msgspec.structs import replace

from orchestrator.emulator.estimates.costs import OPERATORS_TABLE, Costs
from orchestrator.emulator.estimates.launches import PIPE_NAMES, estimate_of, why_no_estimate
from orchestrator.emulator.estimates.limits import least_us
from orchestrator.emulator.estimates.replay import Lane
from orchestrator.emulator.estimates.working_set import held_bytes
from orchestrator.model.estimate import LAUNCH, CriticalLine, LaunchEstimate, Start, Timeline
from orchestrator.model.operator_calls import Operand, OperatorCall, Product
from orchestrator.system.source_lines import source_line

_REPEAT_BYTES = 256
_CUBE_SIDE = 16
_QUEUE_CALLS_OF_A_TILE = 4
_OF_A_PRODUCT = {Lane.MTE2: Lane.CUBE_MTE2, Lane.MTE3: Lane.FIX}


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
        return self.estimate.estimate.latency_us if self.estimate.estimate else 0

    def timeline(self) -> Timeline:
        """One bar: what its pipes do when is not known."""
        return Timeline(kernel=self.call.name, core=0, bars=[], latency_us=self.latency_us)

    @cached_property
    def estimate(self) -> LaunchEstimate:
        call, costs = self.call, self.costs
        recipe = _recipe_of(call)
        if call.uncosted or recipe is None:
            cause = call.uncosted or "the model has no cost for it"
            reason = why_no_estimate(call.name, cause, call.file, call.line)
            return LaunchEstimate(kernel=call.name, is_operator=True, no_estimate=reason)

        instructions = self._instructions(recipe)
        busy = self._busy_cycles(instructions)
        limiting, cycles = self._streaming(busy)
        busy[limiting] = max(busy[limiting], self._shared_cycles)
        # Further kernels read and write operands, to bring them into the form that the main one needs.
        converted = [each.bytes for each in self._operands if each.is_converted]
        kernels = recipe.kernels + len(converted)
        cycles += 2 * self._shared_cycles * (sum(converted) / self._moved_bytes + (recipe.kernels > 1))
        cycles += kernels * self._latency_cycles(instructions)

        starting_us = kernels * (costs["launch_us"] + costs.microseconds(self._start_up_cycles()))
        parts = {LAUNCH: self._first_us + starting_us, self._name_of(limiting): costs.microseconds(cycles)}
        text = source_line(call.file, call.line)
        lines = [
            CriticalLine(api=call.name, file=call.file, line=call.line, text=text, pipe=pipe, us=us)
            for pipe, us in parts.items()
        ]
        pipe_us = {self._name_of(pipe): costs.microseconds(each) for pipe, each in busy.items() if each}
        cube_cycles = self._cube_cycles() / costs.chip.cube_cores
        estimate = estimate_of(costs, lines, pipe_us, self._least_us(instructions), cube_cycles, "rough")
        estimate.start = self.start
        return LaunchEstimate(kernel=call.name, is_operator=True, estimate=estimate)

    def _name_of(self, lane: Lane) -> str:
        """The cube cores load and store for a product themselves."""
        return PIPE_NAMES[_OF_A_PRODUCT.get(lane, lane) if self.call.products else lane]

    def _streaming(self, busy: dict[Lane, float]) -> tuple[Lane, float]:
        """The pipe that limits the main kernel, and the cycles in which its tiles pass."""
        limiting = max(busy, key=busy.__getitem__)
        # The first tile is loaded, and the last one stored, with nothing beside it.
        unhidden = (sum(busy.values()) - busy[limiting]) / self._tiles
        # The first cores use the memories while the last are still being started.
        shared = self._shared_cycles - (self._cores - 1) * self.costs["block_dispatch_cycles"]
        if shared > busy[limiting]:
            return Lane.MTE2 if self.call.reads else Lane.MTE3, shared + unhidden
        return limiting, busy[limiting] + unhidden

    def _least_us(self, instructions: list[str]) -> float:
        costs = self.costs
        read = sum(min(each.bytes, each.span_bytes) for each in self.call.reads)
        written = sum(min(each.bytes, each.span_bytes) for each in self.call.writes)
        vector = self._vector_cycles(instructions) / costs.chip.vector_cores
        arithmetic = max(vector, self._cube_cycles() / costs.chip.cube_cores)
        return self._first_us + costs["launch_us"] + least_us(costs, self.start, read, written, arithmetic)

    @property
    def _first_us(self) -> float:
        return self.costs["first_launch_us"] if self.is_first and self.start == "first_launch" else 0

    @property
    def _moved_bytes(self) -> int:
        return sum(each.bytes for each in self._operands)

    @property
    def _shared_cycles(self) -> float:
        """What L2 and HBM need, which all cores share."""
        through_hbm = self.missed_bytes + self.written_back_bytes * self.costs["write_back_factor"]
        return max(self._moved_bytes / self.costs["l2_rate"], through_hbm / self.costs["hbm_rate"])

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
            return [*instructions, *["Cast"] * min(len(self._operands), 3 if call.is_pointwise else 2)]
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
        wide = "hf32" if call.plain_name.startswith("convolution") else "fp32"
        depth = self.costs["cube_depth_" + {1: "int8", 2: "fp16"}.get(call.element_bytes, wide)]
        return sum(_result_tiles(each, _CUBE_SIDE) * math.ceil(each.k / depth) for each in call.products)

    def _busy_cycles(self, instructions: list[str]) -> dict[Lane, float]:
        """Of one core."""
        costs, call, cores = self.costs, self.call, self._cores
        loading = sum(self._copy_cycles(each, costs["load_rate"]) for each in call.reads)
        loading += self.missed_bytes * max(0, 1 / costs["miss_rate"] - 1 / costs["load_rate"])
        busy = {
            Lane.MTE2: loading / cores,
            Lane.V: self._vector_cycles(instructions) / cores,
            Lane.MTE3: sum(self._copy_cycles(each, costs["store_rate"]) for each in call.writes) / cores,
        }
        if call.products:
            shares = max(_result_tiles(each, costs["operator_cube_side"]) for each in call.products)
            cubes = min(shares, costs.chip.cube_cores)
            busy[Lane.M] = self._cube_cycles() / cubes / costs["operator_cube_efficiency"]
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


class OperatorCosts:
    """Costs each operator of a loop once, though every turn has other operands."""

    def __init__(self, costs: Costs, start: Start) -> None:
        self._costs, self._start = costs, start
        self._known: dict[bytes, CostedOperator] = {}

    def costed(
        self, call: OperatorCall, missed: float, written_back: float, is_first: bool
    ) -> CostedOperator:
        reads, writes = (
            [replace(each, buffer=0, offset=0) for each in side] for side in (call.reads, call.writes)
        )
        alike = replace(call, reads=reads, writes=writes, log_bytes=0)
        costed = CostedOperator(self._costs, self._start, alike, missed, written_back, is_first)
        return self._known.setdefault(msgspec.msgpack.encode((alike, missed, written_back, is_first)), costed)


def _result_tiles(product: Product, side: float) -> int:
    return product.count * math.ceil(product.m / side) * math.ceil(product.n / side)


def _recipe_of(call: OperatorCall) -> _Recipe | None:
    """A gradient is taken to need twice the arithmetic of its operator."""
    recipes = _recipes()
    name, backward, _ = call.plain_name.partition("_backward")
    if call.plain_name in recipes:
        return recipes[call.plain_name]
    if backward and (forward := recipes.get(name) or recipes.get(f"{name}_forward")):
        return _Recipe(forward.kernels, 2 * forward.instructions)
    return recipes["*"] if call.is_pointwise else None


@cache
def _recipes() -> dict[str, _Recipe]:
    with OPERATORS_TABLE.open(encoding="utf-8", newline="") as lines:
        return {
            name: _Recipe(int(row["kernels"]), tuple(row["instructions"].split()))
            for row in csv.DictReader(lines)
            for name in row["operators"].split()
        }
