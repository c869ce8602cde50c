"""Uses graphs and the task queue. Each scene checks its results, and has a log of its own."""

import contextlib
import copy
import ctypes
import os
import traceback
from pathlib import Path

import pytest
import torch
import torch_npu
import torchair
import triton
import triton.language as tl
from torch_npu.utils.cpp_extension import NpuExtension

bridge = ctypes.CDLL("./bridge.so")
SCENES = []
scene = SCENES.append


def address(tensor):
    return ctypes.c_void_p(tensor.data_ptr())


def ones():
    return torch.ones(8, device="npu")


def scale(x, factor, stream=None):
    y = torch.empty_like(x)
    bridge.launch_scale(stream or torch.npu.current_stream(), address(x), address(y), ctypes.c_float(factor))
    return y


@contextlib.contextmanager
def capturing():
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        yield graph


def run_handlers(*names):
    for name in names:
        getattr(bridge, name)(ctypes.c_int64(3))
    torch.npu.synchronize()


@scene
def dangling_handlers():
    run_handlers("by_reference", "pointer_by_value", "loop_variable", "helper_returns_first")


@scene
def sound_handlers():
    run_handlers("by_value", "reference_to_static", "drained_in_time", "on_another_thread")


def through_freed_scratch(allocated_meanwhile):
    x, y = ones(), ones()
    bridge.through_freed_scratch(address(x), address(y), ctypes.c_size_t(allocated_meanwhile))
    return y.tolist()


@scene
def scratch_that_nothing_can_replace():
    assert through_freed_scratch(0) == through_freed_scratch(2 << 20) == [6] * 8


@scene
def scratch_that_may_be_replaced():
    with pytest.raises(RuntimeError, match="faulted"):
        through_freed_scratch(32)


@scene
def record_stream_and_pinning():
    x, side = ones(), torch.npu.Stream()
    x.record_stream(side)
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side != torch.npu.default_stream()
    assert (x.cpu().is_pinned(), x.cpu().pin_memory().is_pinned()) == (False, True)


@scene
def memory_figures():
    before = torch.npu.memory_allocated()
    torch.npu.reset_peak_memory_stats()
    torch.empty(1000, device="npu")
    assert (torch.npu.memory_allocated(), torch.npu.max_memory_allocated()) == (before, before + 4000)


@scene
def autocast():
    x = ones()
    with pytest.raises(NotImplementedError, match=r"lacks torch\.autocast"), torch.autocast("npu"):
        x @ x


@scene
def setup_py_extension():
    extension = NpuExtension("op", ["op.cpp"], libraries=["m"])
    assert {"m", "torch_npu", "torch"} <= set(extension.libraries)
    assert any(
        Path(folder, "torch_npu/csrc/framework/OpCommand.h").is_file() for folder in extension.include_dirs
    )


@scene
def replay_of_operators():
    x, count, pinned = ones(), torch.zeros(1, device="npu"), torch.zeros(8).pin_memory()
    index, factor = torch.tensor([7, 0], device="npu"), 2
    with capturing() as graph:
        assert torch.npu.is_current_stream_capturing()
        count += 1
        y = torch.cat([x * factor, pinned.to("npu", non_blocking=True)]).half()
        largest, where = y.max(0)
        picked, noise = x.cumsum(0)[index], torch.randn(8, device="npu")
    assert count.item() == 0
    x.fill_(3), pinned.copy_(torch.arange(8))
    factor = 5
    graph.replay()
    assert (y.tolist(), largest.item(), where.item()) == ([6] * 8 + [*range(8)], 7, 15)
    first_noise = noise.tolist()
    graph.replay()
    assert (count.item(), picked.tolist(), noise.tolist() == first_noise) == (2, [24, 3], False)


@scene
def replay_of_kernels():
    x, side = ones(), torch.npu.Stream()
    with capturing() as graph:
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            doubled = scale(x + 1, 2)
        torch.npu.current_stream().wait_stream(side)
        y = scale(doubled, 3)
        del doubled
    x.fill_(2)
    graph.replay()
    assert y.tolist() == [18] * 8


@triton.jit
def add_constant(x, constant):
    places = x + tl.program_id(0) * 4 + tl.arange(0, 4)
    tl.store(places, tl.load(places) + constant)


@scene
def replay_of_triton():
    x, programs = ones(), 1
    with capturing() as graph:
        add_constant[lambda _: (programs,)](x, 2.0)
    programs = 2
    graph.replay(), graph.replay()
    assert x.tolist() == [5] * 4 + [1] * 4


@scene
def replay_after_free():
    for work in (torch.neg, lambda tiling: scale(tiling, 2)):
        tiling = ones()
        with capturing() as graph:
            work(tiling)
        del tiling
        graph.replay()
        with pytest.raises(RuntimeError, match="faulted"):
            torch.npu.synchronize()


@scene
def launch_that_escapes_the_capture():
    x = ones()
    with capturing() as graph:
        y = scale(x, 2, torch.npu.default_stream())
    x.fill_(3)
    graph.replay()
    assert y.tolist() == [2] * 8


@scene
def waiting_in_a_capture():
    x = ones()
    waits = (torch.npu.synchronize, x.cpu, x[0].item, x.nonzero, torch.ones(1).npu)
    for wait in (*waits, lambda: torch.ones(1).to("npu", non_blocking=True), lambda: x[x > 0]):
        with pytest.raises(RuntimeError, match="not allowed while a graph is captured"), capturing() as graph:
            wait()
        with pytest.raises(RuntimeError, match="no successful capture"):
            graph.replay()


@scene
def graphed_module():
    eager = torch.nn.Sequential(torch.nn.Linear(8, 4), torch.nn.GELU()).npu()
    graphed = torch.npu.make_graphed_callables(copy.deepcopy(eager), (ones()[None],))
    x = torch.randn(1, 8, device="npu")
    results = []
    for module in (eager, graphed):
        y = module(x)
        y.square().sum().backward()
        results.append([y.cpu(), *(each.grad.cpu() for each in module.parameters())])
    torch.testing.assert_close(*results)


@scene
def compiled():
    config = torchair.CompilerConfig()
    config.mode = "reduce-overhead"
    for backend in ("npugraph_ex", torchair.get_npu_backend(compiler_config=config)):
        torch.compiler.reset()
        step, x = torch.compile(lambda x: x.add_(1) * 2, backend=backend, fullgraph=True), ones()
        assert [step(each)[0].item() for each in (x, x, ones())] == [4, 6, 4]


@scene
def unwritten_output():
    scale(ones(), 0).cpu()


@scene
def unwritten_output_compared_on_the_device():
    torch.allclose(scale(ones(), 0), ones())


@scene
def unused_workspace():
    workspace = scale(ones(), 0)
    torch.empty(8, device="npu").cpu()
    assert workspace.zero_().tolist() == [0] * 8


@scene
def tensor_over_a_blob():
    bridge.second_of_blob.restype = ctypes.c_float
    x = torch.arange(8.0, device="npu") * 3
    assert bridge.second_of_blob(address(x)) == 3


def in_fractals(rows):
    torch.npu.config.allow_internal_format = True
    return torch_npu.npu_format_cast(torch.ones(rows, 8, device="npu"), torch_npu.Format.FRACTAL_NZ)


@scene
def fractals_written_but_for_their_padding():
    assert scale(in_fractals(1), 2).tolist() == [[2] * 8]


@scene
def fractals_with_an_unwritten_row():
    scale(in_fractals(2), 2).cpu()


@scene
def operator_on_fractals_in_a_capture():
    x = in_fractals(1)
    with pytest.raises(NotImplementedError), capturing():
        x + 1


for each in SCENES:
    os.environ["ORCHESTRATE_DEVICE_LOG"] = f"{each.__name__}.log"
    try:
        each()
    except BaseException:
        Path(f"{each.__name__}.outcome").write_text(traceback.format_exc())
    else:
        Path(f"{each.__name__}.outcome").write_text("passed")
