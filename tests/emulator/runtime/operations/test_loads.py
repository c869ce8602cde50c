"""Copies into L1 and loads into L0A and L0B, with random parameters, against the layouts as torch makes them.

Memory is a tensor of [blocks of 32 bytes, elements], with each element's bits in an int64.
"""

import re
from pathlib import Path

import pytest
import torch
from emulated import ARCHS, run_kernel
from torch.nn import functional

SOURCE = Path(__file__).with_name("loads.asc")
FORMS = re.findall(r"k(\w+)", re.search(r"enum Form \{(.*?)\}", SOURCE.read_text(), re.DOTALL)[1])
SOURCE_BYTES, WINDOW_BYTES = 65536, 16384
L1, L0A, L0B = 1, 2, 4
OLD, NEW = ARCHS
CASES = 4


def unpack(data, bits):
    nibbles = torch.stack([data & 15, data >> 4], -1).long().view(-1, bits // 4)
    return (nibbles << 4 * torch.arange(bits // 4)).sum(-1).view(-1, 256 // bits)


def bands(matrix, width):
    """[rows, columns] as [bands, rows, width], with zeros to fill the last band."""
    return functional.pad(matrix, (0, -matrix.shape[1] % width)).unflatten(1, (-1, width)).transpose(0, 1)


def joined(nz):
    return nz.transpose(0, 1).flatten(1)


def fractals(memory):
    return memory.unflatten(0, (-1, 16))


class Case:
    """A test changes `window` to what it expects, and calls `check`."""

    def __init__(self, arch, bits, place):
        self.arch, self.bits, self.place, self.width = arch, bits, place, 256 // bits
        self._bytes = torch.randint(256, (SOURCE_BYTES + WINDOW_BYTES,), dtype=torch.uint8)
        self.source, self.window = unpack(self._bytes, bits).split(SOURCE_BYTES // 32)

    def put_bands(self, nz, stride):
        """`stride` counts fractals."""
        for number, band in enumerate(nz):
            self.window[16 * stride * number :][: len(band)] = band

    def check(self, form, *numbers):
        memory = torch.cat([self._bytes, torch.eye(32, dtype=torch.uint8).flatten()])
        p = torch.tensor([*numbers, *[0] * 24][:24])
        out = torch.zeros(WINDOW_BYTES, dtype=torch.int32)
        outcome = run_kernel(
            SOURCE, "load", memory, p, out, FORMS.index(form), self.bits, self.place, arch=self.arch
        )
        assert outcome.findings == [], numbers
        result = outcome.tensors[2].view(32, -1).T if self.place == L0B else outcome.tensors[2]
        assert torch.equal(unpack(result.flatten().to(torch.uint8), self.bits), self.window), numbers


def cases(arch, bits, place):
    return (Case(arch, bits, place) for _ in range(CASES))


@pytest.mark.parametrize(
    ("arch", "form", "bits"),
    [(arch, "Nd", bits) for arch in ARCHS for bits in (8, 16, 32)]
    + [(NEW, "Dn", bits) for bits in (8, 16, 32)]
    + [(OLD, "RawNd", 16)],
)
def test_matrices_become_bands(rng, arch, form, bits):
    for case in cases(arch, bits, L1):
        count, rows, columns = rng.randint(1, 2), rng.randint(1, 20), rng.randint(1, 4 * case.width)
        pitch = (rows if form == "Dn" else columns) + rng.randint(0, 9)
        apart = rng.randint(0, 2000)
        row_stride = rng.choice([1, 1, 2, 5])
        band_stride = 1 if row_stride == 5 else rows * row_stride + rng.randint(0, 9)
        steps = (apart, 1, pitch) if form == "Dn" else (apart, pitch, 1)
        for number, matrix in enumerate(case.source.as_strided((count, rows, columns), steps)):
            for index, band in enumerate(bands(matrix, case.width)):
                case.window[200 * number + index * band_stride :: row_stride][:rows] = band
        case.check(form, count, rows, columns, apart, pitch, band_stride, row_stride, 200 * case.width)


@pytest.mark.parametrize("bits", [8, 16, 32])
def test_narrow_rows_are_packed(rng, bits):
    for case in cases(NEW, bits, L1):
        rows, columns, pitch = rng.randint(1, 40), rng.randint(1, 4), rng.randint(4, 9)
        packed = bands(case.source.as_strided((rows, columns), (pitch, 1)), 4).reshape(1, -1)
        case.put_bands([bands(packed, case.width)[:, 0]], 0)
        case.check("NarrowNd", 1, rows, columns, 0, pitch)


def test_compact_chunks_follow_each_other(rng):
    for case in cases(NEW, 16, L1):
        count, length, gap = rng.randint(1, 9), rng.randint(1, 40), rng.randint(0, 9)
        packed = case.source.as_strided((count, length), (length + gap, 1)).reshape(1, -1)
        case.put_bands([bands(packed, 16)[:, 0]], 0)
        case.check("Compact", count, 2 * length, 2 * gap)


@pytest.mark.parametrize("arch", ARCHS)
def test_chunks_go_to_l1(rng, arch):
    for case in cases(arch, 16, L1):
        count, length, src_gap, dst_gap = (rng.randint(least, 9) for least in (1, 1, 0, 0))
        for chunk in range(count):
            case.window[chunk * (length + dst_gap) :][:length] = case.source[chunk * (length + src_gap) :][
                :length
            ]
        case.check("Chunks", count, length, src_gap, dst_gap)


@pytest.mark.parametrize(
    ("form", "place", "bits"),
    [("Run", L0A, 4), ("Run", L0A, 16), ("Run", L0B, 16), ("Run", L0B, 32), ("RawRun", L0B, 16)]
    + [("RunFromGm", place, 8) for place in (L1, L0A, L0B)],
)
def test_runs_of_fractals(rng, form, place, bits):
    for case in cases(OLD, bits, place):
        first, repeats, stride, gap = (
            rng.randint(40, 60),
            rng.randint(0, 8),
            rng.randint(0, 5),
            rng.randint(0, 3),
        )
        transposes = bits == 16 and rng.random() < 0.7
        steps_back = (form == "RawRun" or place == L1) and rng.random() < 0.5
        taken = fractals(case.source)[first + torch.arange(repeats) * (-stride if steps_back else stride)]
        fractals(case.window)[:: gap + 1][:repeats] = taken.mT if transposes else taken
        case.check(form, first, repeats, stride, gap, transposes, steps_back)


@pytest.mark.parametrize(
    ("form", "place", "bits"),
    [("Block", place, bits) for place in (L0A, L0B) for bits in (4, 8, 16, 32)]
    + [("BlockFromGm", L1, 16), ("RawRun", L0B, 8), ("BlockBits", L0A, 32)],
)
def test_blocks_of_fractals(rng, form, place, bits):
    for case in cases(NEW, bits, place):
        transposes = place != L1 and rng.random() < 0.7
        down = rng.randint(1, 2) * (max(1, 16 // bits) if transposes else 1)
        across = rng.randint(1, 2) * (2 if transposes and bits == 32 else 1)
        top, left, height = rng.randint(0, 3), rng.randint(0, 3), 16
        matrix = joined(case.source.view(-1, 16 * height, case.width))
        part = matrix[16 * top :, case.width * left :][: 16 * down, : case.width * across]
        result = bands(part.T if transposes else part, case.width)
        stride = result.shape[1] // 16 + rng.randint(0, 2)
        case.put_bands(result, stride)
        case.check(form, top, left, down, across, height, stride, transposes)


@pytest.mark.parametrize(
    ("arch", "form", "place", "bits"),
    [(OLD, "Squares", place, bits) for place in (L0A, L0B) for bits in (8, 16, 32)]
    + [(OLD, "Squares", L0B, 4), (OLD, "RawSquares", L0B, 32), (NEW, "RawSquares", L0B, 8)]
    + [(NEW, form, L0B, bits) for form in ("Squares", "SquaresV2") for bits in (8, 16, 32)],
)
def test_squares_are_transposed(rng, arch, form, place, bits):
    size = {4: 4, 8: 2, 16: 1, 32: 2}[bits]
    counts_fractals = arch == NEW and form != "Squares"
    for case in cases(arch, bits, place):
        first, repeats, stride = rng.randint(0, 5), rng.randint(1, 4), rng.randint(0, 5)
        src_gap = rng.randint(0, 3) if counts_fractals else 0
        gap, fractal_gap = rng.choice(
            [(size - 1 + rng.randint(0, 2), 0), (0, repeats - 1 + rng.randint(0, 2))]
        )
        for repeat in range(repeats):
            start = (first + repeat * stride) * (1 if counts_fractals else size)
            parts = fractals(case.source)[start :: src_gap + 1][:size]
            result = bands(joined(parts).T, 8) if bits == 32 else fractals(parts.flatten(0, 1).T)
            fractals(case.window)[repeat * (gap + 1) :: fractal_gap + 1][:size] = result
        case.check(form, first, repeats, stride, gap, fractal_gap, src_gap)


@pytest.mark.parametrize(("arch", "place"), [(OLD, L1), (OLD, L0A), (OLD, L0B), (NEW, L1)])
@pytest.mark.parametrize("bits", [16, 32])
def test_blocks_are_filled(rng, arch, place, bits):
    for case in cases(arch, bits, place):
        repeats, blocks, gap, value = (
            rng.randint(0, 4),
            rng.randint(0, 4),
            rng.randint(0, 3),
            rng.getrandbits(14),
        )
        units = case.window if place == L1 else fractals(case.window)
        for repeat in range(repeats):
            units[repeat * (blocks + gap) :][:blocks] = value
        case.check("Fill", repeats, blocks, gap, value)


def image_matrix(source, height, width, channels, margins, padding, **window):
    """By torch's unfold, plane by plane."""
    per_band = source.shape[1]
    parts = []
    for first in range(0, channels, per_band):
        depth = min(per_band, channels - first)
        plane = source.flatten()[first * height * width :][: height * width * depth].view(
            height, width, depth
        )
        padded = functional.pad(plane.permute(2, 0, 1).double(), margins, value=padding)
        parts.append(
            functional.unfold(padded, **window).unflatten(0, (depth, -1)).permute(2, 1, 0).flatten(1)
        )
    return joined(bands(torch.cat(parts, 1).long(), per_band))


def expect_matrix(case, matrix):
    """Gives the stride of its bands."""
    nz = bands(matrix, case.width)
    if case.arch == OLD and case.place == L0A:
        case.put_bands([nz.unflatten(1, (-1, 16)).transpose(0, 1).flatten(0, 2)], 0)
    else:
        case.put_bands(nz, len(matrix) // 16)
    return len(matrix) // 16


@pytest.mark.parametrize(
    ("arch", "form", "place", "bits"),
    [(OLD, "Image", L0A, bits) for bits in (4, 8, 16, 32)]
    + [(NEW, "Image", place, bits) for place in (L0A, L0B) for bits in (8, 16, 32)]
    + [(OLD, "Image", L0B, 16), (OLD, "Image", L0B, 32), (NEW, "ImageBits", L0A, 16)]
    + [(arch, form, L0A, 16) for arch in ARCHS for form in ("ImagePro", "RawImage")],
)
def test_images_become_columns(rng, arch, form, place, bits):
    for case in cases(arch, bits, place):
        is_plain = rng.random() < 0.3
        size, stride, dilation = (
            [1, 1] if is_plain else [rng.randint(1, most) for _ in "hw"] for most in (3, 2, 2)
        )
        margins = [0 if is_plain else rng.randint(0, 2) for _ in range(4)]
        height, width, padding = rng.randint(17, 19), rng.randint(17, 19), rng.randint(1, 7) * (bits > 4)
        channels = 4 * case.width + rng.choice([0, case.width // 2, 8 if bits == 4 else 4])
        matrix = image_matrix(
            case.source,
            height,
            width,
            channels,
            margins,
            padding,
            kernel_size=size,
            stride=stride,
            dilation=dilation,
        )
        transposes = place == L0B or ((bits >= 16 or arch == NEW) and rng.random() < 0.5)
        rows, columns = 32, max(16, case.width) * rng.randint(1, 2)
        top = rng.choice([rng.randint(0, len(matrix) - rows), len(matrix) - rows])
        left = rng.choice([0, case.width, matrix.shape[1] - columns])
        part = matrix[top:, left:][:rows, :columns]
        band_stride = expect_matrix(case, part.T if transposes else part)
        filter_ = (*stride[::-1], *size[::-1], *dilation[::-1])
        case.check(
            form,
            *margins,
            height,
            width,
            channels,
            columns,
            rows,
            left,
            top,
            *filter_,
            transposes,
            padding,
            0,
            1,
            0,
            band_stride,
        )


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(("goes_across", "transposes"), [(False, False), (False, True), (True, True)])
def test_repeats_of_an_image_form_one_matrix(arch, goes_across, transposes):
    case = Case(arch, 32, L0A)
    matrix = joined(case.source.view(-1, 128, 8))
    parts = [(matrix[:, 24 * i :] if goes_across else matrix[48 * i :])[:32, :16] for i in range(3)]
    whole = torch.cat(parts, int(goes_across))
    stride = expect_matrix(case, whole.T if transposes else whole)
    case.check(
        "ImagePro", 0, 0, 0, 0, 1, 128, 128, 16, 32, 0, 0, *[1] * 6, transposes, 0, 3, 3, goes_across, stride
    )


def test_an_image_wraps_at_the_boundary():
    case = Case(OLD, 16, L0A)
    expect_matrix(case, joined(case.source[:48].repeat(2, 1)[:64].view(2, 32, 16)))
    case.check("Image", 0, 0, 0, 0, 32, 1, 32, 32, 32, 0, 0, *[1] * 6, False, 0, 0, 1, 0, 0, 48 * 32)


@pytest.mark.parametrize(
    ("arch", "dtype"),
    [(arch, dtype) for arch in ARCHS for dtype in (torch.float32, torch.float16)] + [(NEW, torch.bfloat16)],
)
def test_a_bias_reaches_its_table_as_floats(rng, arch, dtype):
    unit = 64 if arch == OLD else 32
    for _ in range(CASES):
        count, length, src_gap, dst_gap = (
            rng.randint(1, 2),
            2 * rng.randint(1, 1 if arch == OLD else 2),
            rng.randint(0, 3),
            2 * rng.randint(0, 2),
        )
        source, expected = torch.randn(2048).to(dtype), torch.zeros(256)
        values = length * unit // dtype.itemsize
        for chunk in range(count):
            taken = source[chunk * (values + src_gap * 32 // dtype.itemsize) :][:values]
            expected[chunk * (values + dst_gap * unit // 4) :][:values] = taken
        kind = (torch.float32, torch.float16, torch.bfloat16).index(dtype)
        outcome = run_kernel(
            SOURCE, "bias", source, torch.ones(256), kind, count, length, src_gap, dst_gap, arch=arch
        )
        assert outcome.findings == []
        assert torch.equal(outcome.tensors[1], expected)


@pytest.mark.parametrize("arch", ARCHS)
def test_a_vector_core_makes_bands_and_undoes_them(rng, arch):
    for _ in range(CASES):
        rows, columns = (
            rng.randint(1, 40),
            16 * rng.randint(1, 5) - (rng.randint(0, 15) if arch == NEW else 0),
        )
        pitch, height = columns + rng.randint(0, 9), rows + rng.randint(0, 9)
        source, staged = (
            torch.randint(1, 999, (rows, pitch), dtype=torch.int16),
            torch.zeros(8192, dtype=torch.int16),
        )
        outcome = run_kernel(
            SOURCE, "through_ub", source, staged, 0 * source, rows, columns, pitch, height, arch=arch
        )
        assert outcome.findings == []
        nz = functional.pad(bands(source[:, :columns], 16), (0, 0, 0, height - rows)).flatten()
        assert torch.equal(outcome.tensors[1], functional.pad(nz, (0, 8192 - len(nz))))
        source[:, columns:] = 0
        assert torch.equal(outcome.tensors[2], source)


def test_compact_chunks_leave_ub():
    source, expected = torch.arange(256, dtype=torch.int16), torch.zeros(7, 9, dtype=torch.int16)
    outcome = run_kernel(SOURCE, "compact_out", source, expected, 7, 5, 4, arch=NEW)
    expected[:, :5] = source[:35].view(7, 5)
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[1], expected)


@pytest.mark.parametrize("way", range(3))
def test_dav_3510_moves_between_ub_and_l1(way):
    source = torch.randint(999, (20, 48), dtype=torch.int16)
    outcome = run_kernel(SOURCE, "through_l1", source, 0 * source, way, 20, 48, arch=NEW)
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[1].flatten(), (bands(source, 16) if way else source).flatten())


def test_dav_2201_copies_from_l1_to_gm():
    source = torch.randint(1, 999, (256, 16), dtype=torch.int16)
    expected = torch.zeros(5, 4, 16, dtype=torch.int16)
    outcome = run_kernel(SOURCE, "out_of_l1", source, expected, 5, 3, 2, 1)
    expected[:, :3] = source[:25].view(5, 5, 16)[:, :3]
    assert outcome.findings == []
    assert torch.equal(outcome.tensors[1], expected)


def test_a_sparse_b_chooses_its_terms(rng):
    for _ in range(CASES):
        m, n, k = 16 * rng.randint(1, 3), 16 * rng.randint(1, 3), 32 * rng.randint(1, 5)
        a, kept = (torch.randint(-128, 128, shape, dtype=torch.int8) for shape in ((m, k), (n, k // 2)))
        indices = torch.randint(3, (n, k // 2))
        terms = torch.arange(k // 2)
        b = torch.zeros(n, k, dtype=torch.int32).scatter_add(
            1, terms // 2 * 4 + terms % 2 + indices, kept.int()
        )
        packed = (bands(indices, 32).unflatten(2, (-1, 4)) << 2 * torch.arange(4)).sum(-1).to(torch.uint8)
        zz = bands(a, 32).unflatten(1, (-1, 16)).transpose(0, 1)
        outcome = run_kernel(
            SOURCE, "sparse", zz, bands(kept, 32), packed, torch.zeros(m, n, dtype=torch.int32), m, n, k
        )
        assert outcome.findings == []
        assert torch.equal(outcome.tensors[3], a.int() @ b.T)


def narrow_floats(lines, k, kind):
    """Their bytes in bands, and their values. `kind` is a dtype, or the magnitudes of a 4-bit type."""
    if isinstance(kind, torch.dtype):
        values = torch.randint(-4, 5, (lines, k)).to(kind)
        return bands(values.view(torch.uint8), 32), values.float()
    codes, magnitudes = torch.randint(16, (lines, k)), torch.tensor(kind)
    return bands((codes[:, ::2] | codes[:, 1::2] << 4).to(torch.uint8), 32), torch.cat(
        [magnitudes, -magnitudes]
    )[codes]


@pytest.mark.parametrize("kind", range(4))
def test_each_32_terms_of_an_mx_product_share_a_scale(rng, kind):
    fp4 = ([0, 0.5, 1, 1.5, 2, 3, 4, 6], [step / 4 for step in range(8)])
    for _ in range(CASES):
        m, n, k = 16 * rng.randint(1, 3), 16 * rng.randint(1, 3), 64 * rng.randint(1, 3)
        tiles, scales, values = [], [], []
        for lines, each in zip(
            (m, n), fp4 if kind >= 2 else (torch.float8_e4m3fn, torch.float8_e5m2), strict=True
        ):
            tile, unscaled = narrow_floats(lines, k, each)
            exponents = torch.randint(-2, 3, (lines, 2 + k // 32))
            tiles.append(tile)
            scales.append(bands((exponents + 127).to(torch.uint8), 2).unflatten(1, (-1, 16)).transpose(0, 1))
            values.append(torch.ldexp(unscaled, exponents[:, 2:].repeat_interleave(32, 1)))
        outcome = run_kernel(SOURCE, "scaled", *tiles, *scales, torch.zeros(m, n), kind, m, n, k, arch=NEW)
        assert outcome.findings == []
        assert torch.equal(outcome.tensors[4], values[0] @ values[1].T)
