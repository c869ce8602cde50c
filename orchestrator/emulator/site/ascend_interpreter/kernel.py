"""A launch: its arguments and options, and one run of the kernel for each program."""

import inspect
import itertools
import math
import os
import sys
from typing import Any

import numpy
import triton
import triton.language as tl
from triton.runtime import interpreter

from . import specialisations
from .counts import counting
from .memory import accesses, note_writes, pointer_to
from .reporting import NotEmulatedError, fault
from .values import as_tensor, builder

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
        accesses.regions = []
        if warmup or specialisations.is_dry_run():
            return _Compiled(self.fn.__name__)
        sizes = [int(size) for size in (grid(dict(bound.arguments)) if callable(grid) else grid)]
        _check_grid(sizes)
        values = {
            name: value if name in self.constants else _argument(name, value)
            for name, value in bound.arguments.items()
        }
        self._run_programs([*sizes, 1, 1][:3], values)
        return _Compiled(self.fn.__name__)

    def _run_programs(self, sizes: list[int], values: dict[str, Any]) -> None:
        function = self.rewrite()
        builder.set_grid_dim(*sizes)
        with counting(function, math.prod(sizes)), numpy.errstate(all="ignore"):
            for accesses.program, index in enumerate(itertools.product(*map(range, sizes))):
                builder.set_grid_idx(*index)
                function(**values)
        note_writes()
        if torch_npu := sys.modules.get("torch_npu"):
            torch_npu.npu.current_stream().note_work()


def _check_grid(sizes: list[int]) -> None:
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"A grid has one to three sizes, not {sizes}")
    if math.prod(sizes) > _MOST_PROGRAMS and os.environ.get("TRITON_ALL_BLOCKS_PARALLEL", "0") == "0":
        fault(
            kind="grid_too_large",
            message=f"The grid has {math.prod(sizes):,} programs, and an NPU takes {_MOST_PROGRAMS:,}.",
            hint="Launch one program for each core, and have each loop over its tiles.",
        )


def _argument(name: str, value: Any) -> Any:
    if hasattr(value, "data_ptr"):
        return pointer_to(name, value, tl.dtype(specialisations.element_type(value)))
    return as_tensor(value) if isinstance(value, int | float) else value
