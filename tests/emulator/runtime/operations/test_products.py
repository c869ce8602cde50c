"""Mmad and the copies out of L0C, with random shapes and parameters, against torch."""

import math
import struct
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import pytest
import torch
from emulated import ARCHS, run_kernel
from torch.nn.functional import pad

from orchestrator.emulator.trace import Kind, Pipe, read_trace
from orchestrator.model.estimate import TRACE_DIR_VARIABLE

SOURCE = Path(__file__).with_name("products.asc")
IMAGE_BYTES = OUT_BYTES = 65536
UNTOUCHED = 0x11

# The numbers that products.asc reads.
HALF, BFLOAT16, FLOAT, INT8, INT4, FP8, HIFLOAT8 = range(7)
ZERO, TWICE, BIAS_TABLE, BIAS_TENSOR = range(4)
V220, OWN, DATA_COPY, RAW = range(4)
NZ, ROWS, COLUMNS = range(3)
GM, L1, UB = range(3)
OUT_TYPES = [None, torch.float16, torch.bfloat16, torch.int8, torch.float8_e4m3fn, torch.uint8]

# By the type in L0C and the index in OUT_TYPES. One less is the mode with a scale for each column.
SCALED_MODES = {(INT8, 1): 11, (INT8, 3): 9, (FLOAT, 3): 24}
SCALED_MODES_OF_3510 = {(INT8, 2): 36, (FLOAT, 0): 15, (FLOAT, 1): 32, (FLOAT, 2): 34, (FLOAT, 4): 13}
F322F16, F322BF16, QF322HIF8_PRE, QF322HIF8_PRE_HYBRID = 1, 16, 3, 5


@dataclass
class Job:
    type: int
    m: int
    n: int
    k: int
    starts_from: int = ZERO
    aligns_k: int = 0
    keeps_fractals: int = 0
    hf32: int = 0
    saturates: int = 0
    unit_flag: int = 0
    form: int = V220
    layout: int = ROWS
    to: int = GM
    out_type: int = 0
    rows: int = 0
    columns: int = 0
    src_offset: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    mode: int = 0
    scale: int = 0
    has_scales: int = 0
    relu: int = 0
    splits: int = 0
    matrices: int = 1
    src_matrix_stride: int = 0
    dst_matrix_stride: int = 0
    dual: int = 0
    sub_block: int = 0
    adds: int = 0

    def __post_init__(self):
        """What is left out copies all of the result, in rows."""
        self.rows, self.columns = self.rows or self.m, self.columns or self.n
        self.src_stride = self.src_stride or round_up(self.m, 16)
        self.dst_stride = self.dst_stride or self.columns


def round_up(value, unit):
    return -(-value // unit) * unit


def as_bytes(tensor):
    return tensor.contiguous().view(torch.uint8)


def image(lines, by_groups=False, unit=32):
    """`lines` has the bytes of each row of A or column of B. Along K, it is padded to `unit` bytes."""
    lines = pad(lines, (0, -lines.shape[1] % unit, 0, -lines.shape[0] % 16))
    fractals = lines.view(len(lines) // 16, 16, -1, 32)
    return fractals.permute((0, 2, 1, 3) if by_groups else (2, 0, 1, 3)).flatten()


def run(arch, job, a, b, bias=None, scales=(), kinds=()):
    """`a` and `b` are the bytes of their lines. Returns the bytes of the destination."""
    is_flat = job.m == 1 and not job.keeps_fractals
    a = a.flatten() if is_flat else image(a, arch == "dav-2201", 64 if job.aligns_k else 32)
    bias = as_bytes(torch.zeros(256) if bias is None else bias)
    images = torch.cat([pad(part, (0, IMAGE_BYTES - len(part))) for part in (a, image(b))] + [bias])
    scales = torch.tensor([*scales, *[0] * (256 - len(scales))])
    out = torch.full((2 * OUT_BYTES,), UNTOUCHED, dtype=torch.uint8)
    outcome = run_kernel(SOURCE, "product", torch.tensor(astuple(job)), images, scales, out, arch=arch)
    assert outcome.kinds == list(kinds), (job, outcome.findings)
    return outcome.tensors[3]


def result_of(out, job, dtype=torch.float32):
    return out.view(dtype)[: job.m * job.n].view(job.m, job.n)


def hifloat8_values():
    """By their bits, written out from the format's table: a prefix, and the widths that it gives."""
    values = {0: 0.0} | {bits: 2.0 ** (bits - 23) for bits in range(1, 8)}
    for prefix, width in {"0001": 0, "001": 1, "01": 2, "10": 3, "11": 4}.items():
        for bits in range(128):
            if (text := f"{bits:07b}").startswith(prefix):
                field, fraction = text[len(prefix) :][:width], text[len(prefix) + width :]
                exponent = int("1" + field[1:], 2) * (-1) ** int(field[0]) if width else 0
                values[bits] = int("1" + fraction, 2) * 2.0 ** (exponent - len(fraction))
    values[0x6F] = math.inf
    magnitudes = torch.tensor([values[bits] for bits in range(128)])
    return torch.cat([magnitudes, torch.tensor([math.nan]), -magnitudes[1:]])


def operand(kind, lines, k, is_right=False):
    """Random values, and their bytes."""
    if kind == INT4:
        values = torch.randint(-8, 8, (lines, k))
        return values, (values[:, ::2] & 15 | (values[:, 1::2] & 15) << 4).to(torch.uint8)
    if kind == HIFLOAT8:
        bits = torch.randint(1, 96, (lines, k)) + 128 * torch.randint(2, (lines, k))
        return hifloat8_values()[bits], bits.to(torch.uint8)
    fp8 = torch.float8_e5m2 if is_right else torch.float8_e4m3fn
    dtype = {HALF: torch.float16, BFLOAT16: torch.bfloat16, FLOAT: torch.float32, FP8: fp8}.get(kind)
    values = torch.randn(lines, k).to(dtype) if dtype else torch.randint(-128, 128, (lines, k)).to(torch.int8)
    return values, as_bytes(values)


def kinds_on(arch):
    return [HALF, BFLOAT16, FLOAT, INT8, *([INT4] if arch == "dav-2201" else [FP8, HIFLOAT8])]


@pytest.mark.parametrize(("arch", "kind"), [(arch, kind) for arch in ARCHS for kind in kinds_on(arch)])
def test_products_match_torch(arch, kind, rng):
    for turn in range(24):
        m = 1 if turn % 6 == 0 else rng.randint(2, 100)
        n, k = rng.randint(1, 100), rng.randint(1, 64) * 2 - (kind != INT4 and turn % 2)
        job = Job(kind, m, n, k, rng.randrange(2 if kind == INT4 else 4), unit_flag=rng.choice([0, 3]))
        job.form = rng.randrange(3 if kind == INT4 else 4)
        job.aligns_k = arch == "dav-2201" and kind == FLOAT and rng.randrange(2)
        job.keeps_fractals = arch == "dav-3510" and rng.randrange(2)
        (a, a_bytes), (b, b_bytes) = operand(kind, m, k), operand(kind, n, k, is_right=True)
        dtype = torch.int32 if kind in (INT8, INT4) else torch.float32
        bias = (9 * torch.randn(256)).to(dtype)

        product = a.double() @ b.double().T
        expected = product + [0, product, bias[:n], bias[16 : 16 + n]][job.starts_from]
        error = result_of(run(arch, job, a_bytes, b_bytes, bias), job, dtype) - expected
        size = a.double().abs() @ b.double().abs().T + 40
        assert (error.abs() <= (0 if dtype == torch.int32 else 2e-6) * size).all(), job


def test_integer_sums_are_exact_beyond_a_float_and_saturate():
    a = torch.full((1, 4095), 127, dtype=torch.int8)
    b = torch.tensor([[127], [-127], [127], [-127]], dtype=torch.int8).expand(4, 4095)
    bias = pad(torch.tensor([0, 0, 2**31 - 9, 9 - 2**31], dtype=torch.int32), (0, 252))
    job = Job(INT8, 1, 4, 4095, BIAS_TABLE)
    result = result_of(run("dav-2201", job, as_bytes(a), as_bytes(b), bias), job, torch.int32)
    assert result.tolist() == [[4095 * 127**2, -4095 * 127**2, 2**31 - 1, -(2**31)]]


def test_terms_of_a_sum_are_added_in_order():
    """So a result is the same on every CPU, and however a kernel splits K."""
    for kind in (HALF, FLOAT):
        (a, a_bytes), (b, b_bytes) = operand(kind, 48, 70), operand(kind, 20, 70)
        expected = torch.zeros(48, 20)
        for index in [*range(70)] * 2:
            expected += a[:, index, None].float() * b[:, index].float()
        job = Job(kind, 48, 20, 70, TWICE)
        assert torch.equal(result_of(run("dav-2201", job, a_bytes, b_bytes), job), expected)


def pass_through(arch, values, **settings):
    """Each value times one, as a column."""
    job = Job(FLOAT, len(values), 1, 1, **settings)
    return run(arch, job, as_bytes(values[:, None]), as_bytes(torch.ones(1, 1)), scales=[job.scale])


@pytest.mark.parametrize(("arch", "step"), [("dav-2201", 2**-11), ("dav-3510", 2**-10)])
def test_hf32_rounds_the_operands(arch, step):
    values = 1 + step * torch.tensor([0.4, 0.5, 0.6, 1.5])
    for hf32, steps in [(1, [0, 0, 1, 2]), (2, [0, 1, 1, 2])]:
        rounded = pass_through(arch, values, hf32=hf32).view(torch.float32)[:4]
        assert ((rounded - 1) / step).tolist() == steps


@pytest.mark.parametrize("arch", ARCHS)
def test_control_register_chooses_saturation(arch):
    values, largest = torch.tensor([math.inf, -math.inf, math.nan, 1e6]), torch.finfo(torch.float32).max

    def copied(dtype, **settings):
        return pass_through(arch, values, **settings).view(dtype)[:4]

    assert copied(torch.float32, saturates=1).tolist() == [largest, -largest, 0, 1e6]
    assert copied(torch.float16, saturates=1, out_type=1, mode=F322F16).tolist() == [65504, -65504, 0, 65504]
    unsaturated = copied(torch.float16, out_type=1, mode=F322F16)
    torch.testing.assert_close(unsaturated, values.half(), equal_nan=True)


def word_of(factor, offset=0, is_signed=True, shift=0):
    (bits,) = struct.unpack("I", struct.pack("f", factor))
    return bits | (shift and (shift - 1) << 32 | 1 << 36) | (offset & 511) << 37 | is_signed << 46


def test_hifloat8_takes_the_nearest_value_and_ties_away():
    table = hifloat8_values()
    steps = table[table.isfinite() & (table >= 0)].sort().values
    middles = (steps[:-1] + steps[1:]) / 2
    values = torch.cat([steps, middles, middles * 0.999, -middles, torch.tensor([40959, 40960, -1e-9])])
    expected = torch.cat([steps, steps[1:], steps[:-1], -steps[1:], torch.tensor([32768, math.inf, 0])])
    out = pass_through("dav-3510", values, out_type=5, mode=QF322HIF8_PRE, scale=word_of(1))
    assert torch.equal(table[out[: len(values)].long()], expected)


def test_hybrid_rounding_gives_no_verdict():
    job, one = Job(FLOAT, 2, 1, 1, out_type=5, mode=QF322HIF8_PRE_HYBRID), as_bytes(torch.ones(2, 1))
    run("dav-3510", job, one, one, kinds=["unsupported_api"])


def test_scalars_of_one_byte_convert_to_float():
    (values,) = run_kernel(SOURCE, "values_of_bytes", torch.zeros(4, 256), arch="dav-3510").tensors
    bits = torch.arange(256).to(torch.uint8)
    e4m3, e5m2, e8m0 = (
        bits.view(dtype).float() for dtype in (torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e8m0fnu)
    )
    expected = torch.stack([e4m3, e5m2, hifloat8_values(), e8m0])
    torch.testing.assert_close(values, expected, rtol=0, atol=0, equal_nan=True)


def exact_product(kind, m, n):
    """Operands whose product every order of summation gives alike."""
    a, b = torch.randint(-99, 99, (m, 8)), torch.randint(-99, 99, (n, 8))
    a, b = (a.to(torch.int8), b.to(torch.int8)) if kind == INT8 else (a / 8, b / 4)
    return (a.double() @ b.double().T).float(), as_bytes(a), as_bytes(b)


@pytest.mark.parametrize("arch", ARCHS)
def test_scales_offsets_and_relu(arch, rng):
    modes = SCALED_MODES | (SCALED_MODES_OF_3510 if arch == "dav-3510" else {})
    for (kind, out_type), mode in [*modes.items()] * 8:
        m, n, per_column = rng.randint(2, 40), rng.randint(1, 90), rng.randrange(2)
        is_signed, shift = rng.randrange(2), rng.choice([0, 1, 3]) * (arch == "dav-2201" and kind == INT8)
        count = n if per_column else 1
        factors, offsets = torch.randn(count) / 40, torch.randint(-256, 256, (count,))
        words = [
            word_of(f, o, is_signed, shift) for f, o in zip(factors.tolist(), offsets.tolist(), strict=True)
        ]
        job = Job(
            kind, m, n, 8, out_type=out_type, mode=mode - per_column, scale=words[0], relu=rng.randrange(2)
        )
        job.form, job.has_scales = rng.randrange(4), per_column and rng.randrange(2)
        values, a, b = exact_product(kind, m, n)

        values = values.relu() if job.relu else values
        values = (values / 2**shift).floor().clamp(-32768, 32767) if shift else values
        values = values * (factors.view(torch.int32) & -(2**13)).view(torch.float32)
        dtype = OUT_TYPES[out_type] or torch.float32
        if dtype == torch.int8:
            dtype = torch.int8 if is_signed else torch.uint8
            values = (values.round().clamp(-256, 255) + offsets).clamp(
                torch.iinfo(dtype).min, torch.iinfo(dtype).max
            )
        result = result_of(run(arch, job, a, b, scales=words), job, dtype)
        assert torch.equal(result.float(), values.to(dtype).float()), job


@pytest.mark.parametrize("arch", ARCHS)
def test_atomic_copy_adds_the_converted_result(arch):
    job = Job(FLOAT, 20, 24, 8, out_type=1, mode=F322F16, adds=1)
    values, a, b = exact_product(FLOAT, 20, 24)
    before = torch.tensor([UNTOUCHED] * 2, dtype=torch.uint8).view(torch.float16)
    result = result_of(run(arch, job, as_bytes(a.view(torch.float32) / 4096), b), job, torch.float16)
    assert torch.equal(result, (values / 4096).half() + before)
    assert not torch.equal(result, (values / 4096).half())


def test_trace_has_the_fractals_and_the_unit_flags(tmp_path, monkeypatch):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))
    run("dav-2201", Job(HALF, 20, 40, 70, unit_flag=3), operand(HALF, 20, 70)[1], operand(HALF, 40, 70)[1])
    (path,) = tmp_path.iterdir()
    events = [event for call, event in read_trace(path)[1] if call.api in (b"Mmad", b"Fixpipe", b"unitFlag")]
    assert [(event.pipe, event.kind) for event in events] == [
        (Pipe.M, Kind.WORK),
        (Pipe.M, Kind.SIGNAL),
        *((Pipe.FIX, kind) for kind in (Kind.BARRIER, Kind.WAIT, Kind.WORK, Kind.SIGNAL)),
    ]
    assert events[0].amount == 2 * 3 * 5
    assert events[1].link == events[3].link


def runs_of(matrix, job):
    """What is contiguous in the destination."""
    if job.layout == ROWS:
        return matrix.unbind(0)
    width = 1 if job.layout == COLUMNS else 8 if job.splits else 32 if matrix.itemsize == 1 else 16
    return [band.flatten() for band in matrix.split(width, 1)]


def random_copy(arch, rng):
    is_2201 = arch == "dav-2201"
    job = Job(FLOAT, rng.randint(32, 60), 128, 8, form=rng.randrange(4 if is_2201 else 3))
    job.to = rng.choice([GM, GM, L1 if is_2201 else UB])
    job.layout = NZ if job.to == L1 else rng.randrange(3 if job.form == OWN and not is_2201 else 2)
    job.out_type = rng.randrange(job.to == L1, 4)
    job.mode, job.scale = [0, F322F16, F322BF16, SCALED_MODES[FLOAT, 3]][job.out_type], word_of(1)
    is_oldest = is_2201 and job.form == OWN
    job.splits = (job.layout, job.out_type, job.to) == (NZ, 0, GM) and not is_oldest and rng.randrange(2)
    job.rows = 2 * rng.randint(1, job.m // 2) - (job.to == GM and job.layout == ROWS)
    unit = 8 if job.splits else 16 if job.layout == NZ else 1 if job.to == GM else 32
    if (job.to, job.layout) == (UB, COLUMNS):
        job.rows = 32
    job.columns = unit * rng.randint(1, 48 // unit)
    job.matrices = 1 if job.layout == NZ else rng.randint(1, 2)
    job.src_offset = 16 * job.src_stride * rng.randrange(2)
    job.src_matrix_stride, job.dst_matrix_stride = 4 * job.src_stride // (16 if is_2201 else 1), 6400
    if job.to == UB and job.form == OWN:
        job.sub_block = rng.randrange(2)
        if job.layout != COLUMNS:
            job = replace(job, out_type=0, mode=0, dual=rng.randrange(3), columns=32)
    return job


@pytest.mark.parametrize("arch", ARCHS)
def test_copies_put_each_element_in_its_place(arch, rng):
    for _ in range(120):
        job = random_copy(arch, rng)
        values, a, b = exact_product(FLOAT, job.m, job.n)
        dtype = OUT_TYPES[job.out_type] or torch.float32
        values = (values.round().clamp(-128, 127) if dtype == torch.int8 else values).to(dtype)
        expected = torch.full((2, OUT_BYTES), UNTOUCHED, dtype=torch.uint8).view(dtype)
        gap = 32 * rng.randrange(2)
        for index in range(job.matrices):
            matrix = values[: job.rows, job.src_offset // job.src_stride + 64 * index :][:, : job.columns]
            parts = enumerate(matrix.chunk(2, job.dual - 1)) if job.dual else [(job.sub_block, matrix)]
            for core, part in parts:
                runs = runs_of(part, job)
                stride = round_up(len(runs[0]), 1 if job.layout == ROWS and job.to == GM else 32) + gap
                for number, elements in enumerate(runs):
                    expected[core, index * job.dst_matrix_stride + number * stride :][: len(elements)] = (
                        elements
                    )
        job.dst_stride = stride * dtype.itemsize // 32 if (arch, job.layout) == ("dav-2201", NZ) else stride
        assert torch.equal(run(arch, job, a, b), as_bytes(expected).flatten()), job
