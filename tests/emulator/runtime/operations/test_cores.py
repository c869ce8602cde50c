"""Cores that wait for each other."""

import pytest
import torch
from emulated import ARCHS, Fresh, run_kernel

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;

// Each round, every core adds its right neighbour's value to its own.
extern "C" __global__ __mix__(0, 1) void ring(GM_ADDR values, GM_ADDR zeros, int64_t rounds, int64_t how) {
  GlobalTensor<float> gm;
  GlobalTensor<int32_t> workspace;
  gm.SetGlobalBuffer((__gm__ float*)values);
  workspace.SetGlobalBuffer((__gm__ int32_t*)zeros);
  LocalMemAllocator<> ub;
  const auto own = ub.Alloc<float, 8>(), other = ub.Alloc<float, 8>();
  const auto scratch = ub.Alloc<int32_t>(8 * GetBlockNum());
  const auto meet = [&]() __aicore__ {
    if (how == 0) SyncAll();
    if (how == 1) SyncAll(workspace, scratch);
    if (how == 2) CrossCoreSetFlag<0, PIPE_MTE3>(5), CrossCoreWaitFlag(5);
  };
  for (int64_t round = 0; round < rounds; ++round) {
    DataCopy(own, gm[8 * GetBlockIdx()], 8);
    DataCopy(other, gm[8 * ((GetBlockIdx() + 1) % GetBlockNum())], 8);
    PipeBarrier<PIPE_ALL>();
    Add(own, own, other, 8);
    PipeBarrier<PIPE_ALL>();
    meet();
    DataCopy(gm[8 * GetBlockIdx()], own, 8);
    meet();
  }
}

// The last core goes first, and each passes the turn down.
extern "C" __global__ __vector__ void countdown(GM_ADDR order, GM_ADDR zeros) {
  GlobalTensor<int32_t> log, workspace;
  log.SetGlobalBuffer((__gm__ int32_t*)order);
  workspace.SetGlobalBuffer((__gm__ int32_t*)zeros);
  const LocalTensor<int32_t> scratch(TPosition::VECCALC, 0, 8);
  const int32_t core = get_block_idx(), last = get_block_num() - 1;
  if (core < last) IBWait(workspace, scratch, core + 1, 0);
  log.SetValue(last - core, core == last ? 1 : 2 * log.GetValue(last - core - 1));
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(log);
  if (core > 0) IBSet(workspace, scratch, core, 0);
}

extern "C" __global__ __vector__ void atomic_sum(GM_ADDR parts, GM_ADDR total) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)parts);
  out.SetGlobalBuffer((__gm__ float*)total);
  const LocalTensor<float> part(TPosition::VECIN, 64, 8);
  DataCopy(part, in[8 * GetBlockIdx()], 8);
  PipeBarrier<PIPE_ALL>();
  if (GetBlockIdx() == 1) SetAtomicType<float>();
  if (GetBlockIdx() != 1) SetAtomicAdd<float>();
  DataCopy(out, part, 8);
  SetAtomicNone();
}

extern "C" __global__ __vector__ void saturate(int64_t computes) {
  const LocalTensor<half> x(TPosition::VECCALC, 0, 16);
  Duplicate(x, half(1), 16);
  SetCtrlSpr<48, 48>(0);
  if (computes) WholeReduceSum(x, x, 16, 1, 1, 1, 8);
  ResetCtrlSpr<48, 48>();
}

extern "C" __global__ __vector__ void set_nibbles(GM_ADDR bytes) {
  GlobalTensor<int4b_t> nibbles;
  nibbles.SetGlobalBuffer((__gm__ int4b_t*)bytes);
  for (int i : {1, 0, 2, 3}) nibbles.SetValue(i, int4b_t(i - 1));
}

extern "C" __global__ __vector__ void read_list(GM_ADDR list, GM_ADDR answers) {
  ListTensorDesc tensors(list);
  uint64_t shape[2];
  TensorDesc<float> second;
  second.SetShapeAddr(shape);
  tensors.GetDesc(second, 1);
  const uint64_t values[] = {tensors.GetSize(), second.GetDim(), second.GetShape(1),
                             reinterpret_cast<uint64_t>(second.GetDataPtr())};
  for (int i = 0; i < 4; ++i) reinterpret_cast<__gm__ uint64_t*>(answers)[i] = values[i];
}

extern "C" __global__ __vector__ void whole_ub(int64_t more) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> all;
  if (unlikely(more != 0)) pipe.InitBuffer(all, TOTAL_UB_SIZE + more);
  if (likely(more == 0)) pipe.InitBuffer(all, TOTAL_UB_SIZE);
}

extern "C" __global__ __vector__ void registers(GM_ADDR workspace, GM_ADDR answers) {
  SetSysWorkspace(workspace);
  GM_ADDR user = GetUserWorkspace(workspace);
  SetCtrlSpr<6, 8>(5);
  const int64_t before = GetSystemCycle();
  const int64_t values[] = {GetSysWorkSpacePtr() - workspace, GetUserWorkspace(user) - workspace,
                            GetCtrlSpr<7, 9>(), GetSystemCycle() > before, GetDataBlockSizeInBytes()};
  for (int i = 0; i < 5; ++i) reinterpret_cast<__gm__ int64_t*>(answers)[i] = values[i];
  SetCtrlSpr<6, 8>(0);
}

__aicore__ inline void Meet(int64_t how) {
  if (how == 0) SyncAll();
  if (how == 1) CrossCoreSetFlag<0, PIPE_MTE3>(5), CrossCoreWaitFlag(5);
}
extern "C" __global__ __vector__ void vector_only(int64_t how) { Meet(how); }
extern "C" __global__ __aicore__ void untyped(int64_t how) { Meet(how); }
extern "C" __global__ __aicore__ void vector_only_by_macro(int64_t how) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  Meet(how);
}
extern "C" __global__ __aicore__ void mixed_by_macro(int64_t how) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  Meet(how);
}
"""


@pytest.mark.parametrize("how", range(3), ids=["hardware", "software", "flags"])
@pytest.mark.parametrize(("arch", "cores"), [("ascend910b3", 40), ("ascend950pr_9599", 72)])
def test_barriers_hold_every_core(arch, cores, how):
    expected = values = torch.arange(cores * 8.0).reshape(cores, 8)
    for _ in range(5):
        expected = expected + expected.roll(-1, 0)
    zeros = torch.zeros(cores * 8, dtype=torch.int32)
    outcome = run_kernel(SOURCE, "ring", values, zeros, 5, how, arch=arch, blocks=cores)
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[0], expected)


@pytest.mark.parametrize(
    ("kernel", "barrier", "flags"),
    [
        ("vector_only", ["kernel_type_unfit"], ["core_deadlock"]),
        ("vector_only_by_macro", ["kernel_type_unfit"], ["core_deadlock"]),
        ("untyped", ["kernel_type_unfit"], ["kernel_type_unfit"]),
        ("mixed_by_macro", [], []),
    ],
)
def test_hardware_waits_need_a_mixed_kernel(kernel, barrier, flags):
    assert [run_kernel(SOURCE, kernel, how, blocks=2).kinds for how in (0, 1)] == [barrier, flags]


@pytest.mark.parametrize("arch", ARCHS)
def test_later_core_can_go_first(arch):
    zeros = torch.zeros(64, dtype=torch.int32)
    outcome = run_kernel(SOURCE, "countdown", Fresh(6, torch.int32), zeros, arch=arch, blocks=6)
    assert (outcome.findings, outcome.tensors[0].tolist()) == ([], [1, 2, 4, 8, 16, 32])


def test_atomics_of_many_blocks_add_in_block_order():
    parts = torch.randn(300, 8, generator=torch.Generator().manual_seed(0)) * 1e4
    expected = sum(parts.unbind(), torch.zeros(8))
    outcome = run_kernel(SOURCE, "atomic_sum", parts, torch.zeros(8), blocks=300)
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[1], expected)
    assert len(outcome.launch["cores"]) == 40


@pytest.mark.parametrize("blocks", [0, 65536])
def test_block_count_out_of_range(blocks):
    outcome = run_kernel(SOURCE, "atomic_sum", torch.zeros(8), torch.zeros(8), blocks=blocks)
    assert outcome.kinds == ["launch_invalid"]


def test_registers_and_workspace():
    outcome = run_kernel(SOURCE, "registers", torch.zeros(8), Fresh(5, torch.int64))
    assert (outcome.findings, outcome.tensors[1].tolist()) == ([], [0, 16 << 20, 2, 1, 32])


@pytest.mark.parametrize("arch", ARCHS)
def test_total_ub_size_is_all_that_fits(arch):
    overflows = ["ub_overflow" in run_kernel(SOURCE, "whole_ub", more, arch=arch).kinds for more in (0, 32)]
    assert overflows == [False, True]


def test_saturating_mode_gives_no_verdict_once_it_is_used():
    assert [run_kernel(SOURCE, "saturate", used).kinds for used in (0, 1)] == [[], ["unsupported_api"]]


@pytest.mark.parametrize("arch", ARCHS)
def test_set_value_of_int4_in_gm_keeps_the_other_half_of_the_byte(arch):
    outcome = run_kernel(SOURCE, "set_nibbles", Fresh(2, torch.uint8), arch=arch)
    assert (outcome.kinds, outcome.tensors[0].tolist()) == ([], [0x0F, 0x21])


@pytest.mark.parametrize("first_index", [0, 2], ids=["index", "count"])
def test_tensor_list(first_index):
    words = torch.tensor([56, first_index << 32 | 2, 3, 4, 1 << 32 | 2, 5, 6, 1000, 2000])
    outcome = run_kernel(SOURCE, "read_list", words, torch.zeros(4, dtype=torch.int64))
    assert outcome.tensors[1].tolist() == [2, 2, 6, 2000]
