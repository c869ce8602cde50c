"""A launch: its arguments and options, and one run of the kernel for each program."""

import inspect
import math
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import triton
from triton.runtime import interpreter

from . import offsets, races, specialisations, tile_trials, undefined
from .counts import counting, is_tracing
from .memory import note_writes
from .programs import Programs
from .regions import pointer_to, regions
from .reporting import NotEmulatedError, fault, running
from .values import as_tensor

# What a launch may name beside the kernel's parameters. They steer the compiler, not the result.
_OPTIONS = frozenset(
    """auto_blockify_size cluster_dims compile_mode compile_on_910_95 debug disable_auto_inject_block_sync
    enable_auto_bind_sub_block enable_fp_fusion enable_hivm_auto_cv_balance enable_linearize enable_mixed_cv
    enable_nd2nz_on_vector enable_persistent enable_select_analysis enable_ubuf_saving
    enable_warp_specialization extern_libs force_simt_only force_simt_template inject_barrier_all
    inject_block_all limit_auto_multi_buffer_of_local_buffer limit_auto_multi_buffer_only_for_local_buffer
    multibuffer num_buffers_warp_spec num_consumer_groups num_ctas num_stages num_warps optimize_epilogue
    parallel_mode reg_dec_producer reg_inc_consumer sanitize_overflow set_workspace_multibuffer stream
    sync_solver tile_mix_cube_loop tile_mix_vector_loop unit_flag""".split()  # noqa: SIM905
)
_MOST_PROGRAMS = 65535


def install() -> None:
    interpreter.InterpretedFunction = Kernel


class _Compiled:
    """What a launch returns. Nothing was compiled, so it has only a name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, member: str) -> object:
        raise NotEmulatedError(f"a compiled kernel's {member}")


class Kernel(interpreter.InterpretedFunction):  # type: ignore[misc]
    def __init__(self, function: Any, **keywords: Any) -> None:
        super().__init__(function, **keywords)
        self.__dict__.pop("run", None)  # Older releases bind their own here.
        self.signature = inspect.signature(function)
        self.unspecialised = list(keywords.get("do_not_specialize") or ())
        self.constants = {
            name for name, each in self.signature.parameters.items() if "constexpr" in str(each.annotation)
        }

    def __getitem__(self, grid: Any) -> Any:
        return triton.KernelInterface.__getitem__(self, grid)

    def warmup(self, *arguments: Any, grid: Any, **keywords: Any) -> "_Compiled":
        return self.run(*arguments, grid=grid, warmup=True, **keywords)

    def run(self, *arguments: Any, grid: Any, warmup: bool = False, **keywords: Any) -> "_Compiled":
        options = {name: keywords.pop(name) for name in list(keywords) if name not in self.arg_names}
        if unknown := options.keys() - _OPTIONS:
            raise TypeError(
                f"{self.fn.__name__} has no parameter or launch option {', '.join(sorted(unknown))}"
            )
        bound = self.signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        specialisations.record(self, bound.arguments, options)
        if is_tracing() and specialisations.has_lost_multibuffering(self, bound.arguments, options):
            options["multibuffer"] = False
        regions.clear()

        def launch(arguments: Mapping[str, Any], growth: Mapping[int, int]) -> int:
            sizes = self._sizes(grid, arguments, growth)
            regions.clear()
            values = {
                name: value if name in self.constants else _argument(name, value)
                for name, value in arguments.items()
            }
            self._run_programs([*sizes, 1, 1][:3], values, {**arguments, **options})
            return len(sizes)

        if warmup:
            pass
        elif tile_trials.are_wanted():
            tile_trials.launch_and_try(self.fn, bound.arguments, launch)
        elif specialisations.is_checking_grids():
            self._sizes(grid, bound.arguments, {})
        elif not specialisations.is_dry_run():
            # A graph keeps the sizes, not the function that gave them.
            grid = grid(dict(bound.arguments)) if callable(grid) else tuple(grid)
            _submit(lambda: launch(bound.arguments, {}))
        return _Compiled(self.fn.__name__)

    def _sizes(self, grid: Any, arguments: Mapping[str, Any], growth: Mapping[int, int]) -> list[int]:
        given = grid(dict(arguments)) if callable(grid) else grid
        sizes = [int(size) * growth.get(axis, 1) for axis, size in enumerate(given)]
        _check_grid(self.fn.__name__, sizes)
        return sizes

    def _run_programs(self, sizes: list[int], values: dict[str, Any], given: Mapping[str, Any]) -> None:
        function = self.rewrite()
        programs = Programs(sizes, lambda: function(**values))
        running.kernel, running.code, running.said = function.__name__, function.__code__, set()
        try:
            with counting(function, math.prod(sizes), given):
                programs.run()
            races.settle(programs.run_one)
        finally:
            running.code = None
            races.forget()
            undefined.forget_origins()
        note_writes()
        if torch_npu := sys.modules.get("torch_npu"):
            torch_npu.npu.current_stream().note_work()


def _submit(launch: Callable[[], object]) -> None:
    if torch_npu := sys.modules.get("torch_npu"):
        torch_npu.graphs.submit(launch)
    else:
        launch()


def _check_grid(kernel: str, sizes: list[int]) -> None:
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"A grid has one to three sizes, not {sizes}")
    if min(sizes) < 1:
        fault(
            kind="launch_invalid",
            message=f"The grid of {kernel} is {tuple(sizes)}, and an NPU takes no launch without programs.",
            hint="Return before the launch when there is nothing to do.",
        )
    is_folded = os.environ.get("TRITON_ALL_BLOCKS_PARALLEL", "").lower() in ("1", "true")
    if math.prod(sizes) > _MOST_PROGRAMS and not is_folded:
        fault(
            kind="grid_too_large",
            message=f"The grid of {kernel} has {math.prod(sizes):,} programs, "
            f"and an NPU takes {_MOST_PROGRAMS:,}.",
            hint="Launch one program for each core, and have each loop over its tiles.",
        )


def _argument(name: str, value: Any) -> Any:
    if hasattr(value, "data_ptr"):
        return pointer_to(name, value)
    if isinstance(value, int | float):
        value = as_tensor(value)
        offsets.mark(value.handle, "argument")
    return value
