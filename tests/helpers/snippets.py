"""Runs one statement of AscendC on four buffers of UB.

In a statement, `d`, `a`, `b` and `c` are the buffers, `p[0]`... are integers, `s` is a scalar of `a`'s type,
`tmp` is scratch space, `bits` holds p[0] and p[1] as a mask, and `result` is handed back. The statements of a
test module are compiled together.
"""

from dataclasses import dataclass

import torch
from emulated import run_kernel

BYTES = 16384
F16, BF16, F32 = torch.float16, torch.bfloat16, torch.float32
I8, U8, I16, U16, I32, U32, I64 = (
    torch.int8,
    torch.uint8,
    torch.int16,
    torch.uint16,
    torch.int32,
    torch.uint32,
    torch.int64,
)
_NAMES = {F16: "half", BF16: "bfloat16_t", F32: "float"}
_PRELUDE = f"""
#include "kernel_operator.h"
using namespace AscendC;
template <typename T> __aicore__ LocalTensor<T> Buffer(int i) {{
  return {{TPosition::VECCALC, i * {BYTES}u, {BYTES} / sizeof(T)}};
}}
template <typename Body> __aicore__ void Around(GM_ADDR memory, Body body) {{
  GlobalTensor<uint8_t> all;
  all.SetGlobalBuffer(memory);
  for (int i = 0; i < 4; ++i) DataCopy(Buffer<uint8_t>(i), all[i * {BYTES}], {BYTES});
  PipeBarrier<PIPE_ALL>();
  body();
  InitSocState();
  PipeBarrier<PIPE_ALL>();
  for (int i = 0; i < 4; ++i) DataCopy(all[i * {BYTES}], Buffer<uint8_t>(i), {BYTES});
}}
#define STATEMENT(name, D, A, B, C, ...) \\
  extern "C" __global__ __vector__ void name(GM_ADDR memory, int64_t* p, A* scalar, uint64_t* out) {{ \\
    using T [[maybe_unused]] = A; \\
    [[maybe_unused]] auto d = Buffer<D>(0); [[maybe_unused]] auto a = Buffer<A>(1); \\
    [[maybe_unused]] auto b = Buffer<B>(2); [[maybe_unused]] auto c = Buffer<C>(3); \\
    [[maybe_unused]] auto tmp = Buffer<uint8_t>(4); [[maybe_unused]] const A s = *scalar; \\
    [[maybe_unused]] uint64_t bits[2] = {{uint64_t(p[0]), uint64_t(p[1])}}, &result = *out; \\
    Around(memory, [&]() __aicore__ {{ __VA_ARGS__; }}); \\
  }}
"""


@dataclass
class After:
    d: torch.Tensor
    a: torch.Tensor
    b: torch.Tensor
    c: torch.Tensor
    result: int
    kinds: list[str]


class Statements:
    def __init__(self, header="kernel_operator.h"):
        self._start = f'#include "{header}"{_PRELUDE}'
        self._lines = []

    def add(self, code, *dtypes, only_on=None):
        """The dtypes are those of d, a, b and c; the last one given holds for the rest."""
        dtypes = (*dtypes, *[dtypes[-1]] * 4)[:4]
        name = f"statement_{len(self._lines)}"
        types = ", ".join(_NAMES.get(dtype, f"{str(dtype)[6:]}_t") for dtype in dtypes)
        self._lines.append((only_on, f"STATEMENT({name}, {types}, {code})"))

        def run(*buffers, p=(), s=0, arch=only_on or "dav-2201"):
            source = self._start + "\n".join(line for only, line in self._lines if only in (None, arch))
            memory = torch.zeros(4, BYTES, dtype=U8)
            for row, tensor in zip(memory, buffers, strict=False):
                row[: tensor.nbytes] = tensor.contiguous().view(-1).view(U8)
            integers = torch.tensor([*p, 0, 0], dtype=I64)
            scalar, out = torch.tensor([s]).to(dtypes[1]), torch.zeros(1, dtype=I64)
            outcome = run_kernel(source, name, memory, integers, scalar, out, arch=arch)
            after = [row.view(dtype) for row, dtype in zip(outcome.tensors[0], dtypes, strict=True)]
            return After(*after, outcome.tensors[3].item(), outcome.kinds)

        return run


def noise(dtype, low=-4.0, high=4.0):
    """A whole buffer. Integers take every value."""
    if dtype.is_floating_point:
        return torch.empty(BYTES // dtype.itemsize).uniform_(low, high).to(dtype)
    return torch.randint(256, (BYTES,), dtype=U8).view(dtype)


def places(dtype, lanes, repeats, block_stride=1, repeat_stride=8):
    """Where the given lanes of each repeat lie, in elements."""
    per_block = 32 // dtype.itemsize
    blocks = torch.arange(repeats)[:, None] * repeat_stride + lanes // per_block * block_stride
    return (blocks * per_block + lanes % per_block).flatten()


def random_mask(rng, lanes):
    """The two words, as signed integers, and the lanes that they select."""
    chosen = sorted(rng.sample(range(lanes), rng.randint(1, lanes)))
    words = sum(1 << lane for lane in chosen).to_bytes(16, "little")
    return torch.frombuffer(bytearray(words), dtype=I64).tolist(), torch.tensor(chosen)


def assert_same(actual, expected, steps=0):
    """`steps` allows that many rounding steps, for functions from the maths library."""
    tolerance = steps * torch.finfo(expected.dtype).eps if steps else 0
    floor = tolerance * torch.finfo(expected.dtype).tiny if steps else 0
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=floor, equal_nan=True)
