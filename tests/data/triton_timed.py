"""Launches kernels under `orchestrate exec`, and records each in a folder of its own inside the one given."""

import os
import resource
import sys
from pathlib import Path

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl
from triton.language.extra.cann import libdevice

CORES, TILE, TILES = 40, 2048, 4
SIZE = CORES * TILES * TILE


@triton.jit
def tiled(x, indexes, out, n, BODY: tl.constexpr, BLOCK: tl.constexpr):
    for start in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        i = start + tl.arange(0, BLOCK)
        BODY(x, indexes, out, i, n)


def doubled(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + i, mask=i < n) * 2, mask=i < n)


def wide_offsets(x, indexes, out, i, n):
    j = (i.to(tl.int64) + 5) * 3 - i * 2 - 15
    tl.store(out + j, tl.load(x + j, mask=j < n) * 2, mask=j < n)


def in_place(x, indexes, out, i, n):
    tl.store(out + i, tl.load(out + i) * 2)


def read_twice(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + i) + tl.load(x + i))


def strided(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + i * 2) * 2)


def gathered(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + tl.load(indexes + i)) * 2)


def scattered(x, indexes, out, i, n):
    tl.store(out + tl.load(indexes + i), tl.load(x + i) * 2)


def gathered_rows(x, indexes, out, i, n):
    rows = tl.load(indexes + tl.arange(0, 8) * 256)
    block = tl.load(x + rows[:, None] + tl.arange(0, 256)[None, :])
    tl.store(out + i, tl.reshape(block, i.shape) * 2)


def every_other_lane(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + i) * 2, mask=i & 1 == 0)


def added_atomically(x, indexes, out, i, n):
    tl.atomic_add(out + i, tl.load(x + i) * 2)


def added_at_one_place(x, indexes, out, i, n):
    tl.atomic_add(out + tl.zeros_like(i), tl.load(x + i))


def backwards(x, indexes, out, i, n):
    tl.store(out + i, 2 * tl.load(x + n - 1 - i))


def in_float64(x, indexes, out, i, n):
    tl.store(out + i, tl.load(x + i).to(tl.float64) * 2)


@triton.jit
def applied(x, out, F: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(out + i, F(tl.load(x + i), i))


def unchanged(x, i):
    return x


def narrow_sum(x, i):
    return x.to(tl.int32) + i


def wide_sum(x, i):
    return x.to(tl.int64) + i


def chosen(x, i):
    return tl.where(i < 5, x, 0.0)


def centred(x, i):
    return x - tl.sum(x, 0)


def scanned(x, i):
    return tl.cumsum(x, 0)


def ordered(x, i):
    return tl.sort(x)


def tangent(x, i):
    return libdevice.tan(x)


def transposed(x, i):
    return tl.reshape(tl.reshape(x, (32, 64)).T, x.shape)


@triton.jit
def one_by_one(x, out, n):
    for i in range(n):
        tl.store(out + i, tl.load(x + i))


@triton.jit
def product(a, b, out, depth, BLOCK: tl.constexpr, ADDS_AFTERWARDS: tl.constexpr):
    i, total = tl.arange(0, BLOCK), tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, depth, BLOCK):
        left = tl.load(a + i[:, None] * depth + start + i[None, :])
        right = tl.load(b + (start + i[:, None]) * BLOCK + i[None, :])
        total = total + tl.dot(left, right) if ADDS_AFTERWARDS else tl.dot(left, right, total)
    tl.store(out + (tl.program_id(0) * BLOCK + i[:, None]) * BLOCK + i[None, :], total)


@triton.jit
def locked(lock, out):
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(out, tl.load(out) + 1)
    tl.atomic_xchg(lock, 0)


def record(name, kernel, programs, *arguments, **options):
    folder = Path(sys.argv[1], name)
    (folder / "traces").mkdir(parents=True)
    os.environ["ASCEND_EMULATOR_LAUNCH_LOG"] = str(folder / "launches.jsonl")
    os.environ["ASCEND_EMULATOR_TRACE_DIR"] = str(folder / "traces")
    kernel[(programs,)](*arguments, **options)


x, out, indexes = torch.ones(2 * SIZE).npu(), torch.zeros(SIZE).npu(), torch.arange(SIZE).int().npu()
for body in (
    *(doubled, wide_offsets, in_place, read_twice, strided, gathered, scattered, gathered_rows),
    *(every_other_lane, added_atomically, added_at_one_place, backwards, in_float64),
):
    record(body.__name__, tiled, CORES, x, indexes, out, SIZE, triton.jit(body), TILE)
plain = x, indexes, out, SIZE, triton.jit(doubled)
record("again", tiled, CORES, x.clone(), *plain[1:], TILE)
record("one_buffer", tiled, CORES, *plain, TILE, multibuffer=False)
record("one_program", tiled, 1, *plain, TILE)
record("program_for_each_tile", tiled, CORES * TILES, *plain, TILE)
record("small_blocks", tiled, SIZE // 512, *plain, 512)
for function in (unchanged, narrow_sum, wide_sum, chosen, centred, scanned, ordered, tangent, transposed):
    record(function.__name__, applied, 1, x, out, triton.jit(function), TILE)
record("one_by_one", one_by_one, 1, x, out, 256)
for name, matrix, programs, adds_afterwards in (
    ("half_product", x.half(), 1, False),
    ("float_product", x, 1, False),
    ("added_products", x, 1, True),
    ("many_products", x, CORES, False),
):
    record(name, product, programs, matrix, matrix, out, 512, 64, adds_afterwards)
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
record("no_room", tiled, CORES, *plain, TILE)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
record("locked", locked, 2, torch.zeros(1).int().npu(), out)
