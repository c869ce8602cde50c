"""The kernel, its launcher, torch.ops.ttx.softmax and ModelNew.

They share this file because it is the only one that an autoresearch loop carries.
"""

import functools

import torch
import triton
import triton.language as tl

# A vector core's Unified Buffer on the 910B. The 950 has 248 KiB.
_UB_BYTES = 192 * 1024


def _power_of_2_below(limit: int) -> int:
    return 1 << (limit.bit_length() - 1)


@functools.cache
def _num_cores(device: torch.device) -> int:
    """The grid is persistent: one program for each core, which loops over its tiles."""
    properties = triton.runtime.driver.active.utils.get_device_properties(device.index)
    if device.type == "npu":
        return properties["num_vectorcore"]
    return properties["multiprocessor_count"] * 8  # A GPU runs several on each.


# If you add @triton.autotune, name the outputs in its restore_value: tuning launches the kernel many times.
@triton.jit(do_not_specialize=["n_rows", "n_tiles"])
def _softmax_fwd_kernel(
    x_ptr,
    out_ptr,
    n_rows,
    n_cols,
    n_tiles,
    BLOCK_SIZE_M: tl.constexpr,
    BLOCK_SIZE_N: tl.constexpr,
):
    rows = tl.arange(0, BLOCK_SIZE_M)
    for tile in range(tl.program_id(0), n_tiles, tl.num_programs(0)):
        # Only this scalar has 64 bits: the vector unit is slow at them.
        start = tl.cast(tile, tl.int64) * BLOCK_SIZE_M
        row_mask = rows < tl.minimum(n_rows - start, BLOCK_SIZE_M).to(tl.int32)
        # The first pass keeps each row's maximum, and its sum of exponentials relative to that.
        # The maximum starts finite, because -inf minus -inf is NaN.
        largest = tl.full((BLOCK_SIZE_M,), -3.4e38, tl.float32)
        total = tl.full((BLOCK_SIZE_M,), 0.0, tl.float32)
        for first_col in range(0, n_cols, BLOCK_SIZE_N):
            cols = first_col + tl.arange(0, BLOCK_SIZE_N)
            offsets = rows[:, None] * n_cols + cols[None, :]
            mask = row_mask[:, None] & (cols < n_cols)[None, :]
            x = tl.load(x_ptr + start * n_cols + offsets, mask=mask, other=-float("inf")).to(tl.float32)
            new_largest = tl.maximum(largest, tl.max(x, axis=1))
            total = total * tl.exp(largest - new_largest) + tl.sum(tl.exp(x - new_largest[:, None]), axis=1)
            largest = new_largest
        for first_col in range(0, n_cols, BLOCK_SIZE_N):
            cols = first_col + tl.arange(0, BLOCK_SIZE_N)
            offsets = rows[:, None] * n_cols + cols[None, :]
            mask = row_mask[:, None] & (cols < n_cols)[None, :]
            x = tl.load(x_ptr + start * n_cols + offsets, mask=mask, other=0.0).to(tl.float32)
            y = tl.exp(x - largest[:, None]) / total[:, None]
            tl.store(out_ptr + start * n_cols + offsets, y.to(out_ptr.dtype.element_ty), mask=mask)


def softmax_fwd_impl(x: torch.Tensor) -> torch.Tensor:
    out = x.new_empty(x.shape)
    if x.numel() == 0:
        return out
    n_rows, n_cols, n_cores = x.numel() // x.shape[-1], x.shape[-1], _num_cores(out.device)
    # The float32 values that are alive at once, each with a second buffer.
    tile_size = _power_of_2_below(_UB_BYTES // (4 * 4 * 2))
    # A row of a tile is never shorter than the 32 bytes that the chip aligns to.
    block_n = min(max(triton.next_power_of_2(n_cols), 16), tile_size)
    block_m = min(tile_size // block_n, triton.next_power_of_2(triton.cdiv(n_rows, n_cores)))
    n_tiles = triton.cdiv(n_rows, block_m)
    grid = (min(n_cores, n_tiles),)
    _softmax_fwd_kernel[grid](
        x.contiguous(),
        out,
        n_rows,
        n_cols,
        n_tiles,
        BLOCK_SIZE_M=block_m,
        BLOCK_SIZE_N=block_n,
    )
    return out


@torch.library.custom_op("ttx::softmax", mutates_args=())
def softmax_fwd(x: torch.Tensor) -> torch.Tensor:
    return softmax_fwd_impl(x)


@softmax_fwd.register_fake
def softmax_fwd_fake(x: torch.Tensor) -> torch.Tensor:
    return x.new_empty(x.shape)


class ModelNew(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.ttx.softmax(x)
