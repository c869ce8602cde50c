"""The library's functions over rows, and its format conversions, against torch."""

import pytest
import torch
from snippets import BF16, F16, F32, I16, I32, U8, Statements, noise
from torch.nn import functional

STATEMENTS = Statements()
SHAPE = "SoftMaxShapeInfo shape{uint32_t(p[0]), uint32_t(p[2]), uint32_t(p[0]), uint32_t(p[1])}; "
PLAN = "plan; plan.bLength = 1; plan.sLength = p[0]; plan.originalHLength = p[1]; plan.hLength = p[2]; "
FLASH = "SoftmaxFlashV2<T, {}>(d, b, b[512], a{}, c, b, b[512], tmp, {{}}, shape); "


def for_floats(code):
    return pytest.mark.parametrize(("run", "dtype"), [(STATEMENTS.add(code, t), t) for t in (F16, F32)])


class Matrix:
    def __init__(self, rng):
        self.rows, self.columns = rng.randint(2, 9), rng.randint(17, 100)
        self.pitch = (self.columns + 15) // 16 * 16
        self.p = [self.rows, self.columns, self.pitch]

    def of(self, buffer):
        return buffer[: self.rows * self.pitch].view(self.rows, -1)[:, : self.columns].double()

    def blocks(self, buffer):
        return buffer[: self.rows * 32 // buffer.itemsize].view(self.rows, -1)


def assert_near(actual, expected, dtype):
    tolerance = 8 * torch.finfo(dtype).eps
    torch.testing.assert_close(actual.double(), expected.expand(actual.shape), rtol=tolerance, atol=tolerance)


@for_floats(SHAPE + "SoftMax<T>(d, b, c, a, SoftMaxTiling{}, shape)")
def test_softmax(rng, run, dtype):
    matrix, a = Matrix(rng), noise(dtype)
    after, x = run(a, a, p=matrix.p), matrix.of(a)
    assert after.kinds == []
    assert_near(matrix.of(after.d), x.softmax(1), dtype)
    assert_near(matrix.blocks(after.c), x.amax(1, True), dtype)
    assert_near(matrix.blocks(after.b), (x - x.amax(1, True)).exp().sum(1, True), dtype)


TENSOR_SHAPE = (
    "const uint32_t padded[] = {uint32_t(p[0]), uint32_t(p[2])}, real[] = {padded[0], uint32_t(p[1])}; "
    "a.SetShapeInfo({2, padded, 2, real, DataFormat::ND}); "
)


@for_floats(
    TENSOR_SHAPE + "SoftMax<T>(d, b, c, a, {}); PipeBarrier<PIPE_V>(); SimpleSoftMax<T>(a, b, c, a, {})"
)
def test_softmax_and_its_simple_form_take_the_shape_of_their_source(rng, run, dtype):
    matrix, a = Matrix(rng), noise(dtype)
    after = run(a, a, p=matrix.p)
    assert after.kinds == []
    assert_near(matrix.of(after.d), matrix.of(a).softmax(1), dtype)
    assert_near(matrix.of(after.a), matrix.of(a).softmax(1), dtype)


@for_floats(SHAPE + FLASH.format("false", "") + FLASH.format("true", "[2048]"))
def test_flash_softmax_carries_its_sum_and_maximum_from_piece_to_piece(rng, run, dtype):
    matrix, a = Matrix(rng), noise(dtype)
    after, first, second = run(a, a, p=matrix.p), matrix.of(a), matrix.of(a[2048:])
    both = torch.cat([first, second], 1)
    top = both.amax(1, True)
    assert after.kinds == []
    assert_near(matrix.of(after.d), (second - top).exp(), dtype)
    assert_near(matrix.blocks(after.b), (both - top).exp().sum(1, True), dtype)
    assert_near(matrix.blocks(after.b[512:]), top, dtype)
    assert_near(matrix.blocks(after.c), (first.amax(1, True) - top).exp(), dtype)


@for_floats(f"RmsNormTiling {PLAN} RmsNorm(d, a, b, s, plan)")
def test_rms_norm(rng, run, dtype):
    matrix, a, b = Matrix(rng), noise(dtype), noise(dtype)
    expected = functional.rms_norm(matrix.of(a), [matrix.columns], matrix.of(b)[0], 0.25)
    assert_near(matrix.of(run(a, a, b, p=matrix.p, s=0.25).d), expected, dtype)


@pytest.mark.parametrize(
    ("run", "alpha", "beta"),
    [
        (STATEMENTS.add(f"LayerNormTiling {PLAN} LayerNorm(d, c, c[16], a, b, b[128], s, plan)", F32), 1, 0),
        (
            STATEMENTS.add(
                f"DeepNormTiling {PLAN} DeepNorm(d, c, c[16], a, a[2048], b[128], b, tmp, 2.0f, s, plan)", F32
            ),
            2,
            1,
        ),
    ],
    ids=["LayerNorm", "DeepNorm"],
)
def test_centred_norms(rng, run, alpha, beta):
    matrix, a, b = Matrix(rng), noise(F32), noise(F32)
    after, x = run(a, a, b, p=matrix.p, s=0.25), alpha * matrix.of(a) + beta * matrix.of(a[2048:])
    expected = functional.layer_norm(x, [matrix.columns], matrix.of(b)[0], matrix.of(b[128:])[0], 0.25)
    assert after.kinds == []
    assert_near(matrix.of(after.d), expected, F32)
    assert_near(after.c[: matrix.rows], x.mean(1), F32)
    assert_near(after.c[16:][: matrix.rows], x.var(1, correction=0), F32)


WELFORD = STATEMENTS.add(
    "static constexpr WelfordUpdateConfig keep{true}; "
    "for (int i = 0; i < 4; ++i) { "
    "  auto to = i % 2 ? b : c; auto from = i % 2 ? c : b; "
    "  WelfordUpdateParam step{1, 64, i < 3 ? 64u : uint32_t(p[0]), 1.0f / (i + 1)}; "
    "  WelfordUpdate<float, float, false, keep>(to, to[64], from, from[64], a[64 * i], step); "
    "} "
    "const uint32_t tail = p[0]; "
    "WelfordFinalize(d, d[8], b, b[64], {4, 64, 4, tail, 3, 64 - tail, 1.0f / 64, 1.0f / (192 + tail)})",
    F32,
)


@pytest.mark.parametrize("tail", [1, 37, 64])
def test_welford_gives_the_mean_and_variance_of_all_pieces(rng, tail):
    a = noise(F32, 1, 5)
    after, x = WELFORD(a, a, p=[tail]), a[: 192 + tail].double()
    assert after.kinds == []
    assert_near(after.d[[0, 8]], torch.stack([x.mean(), x.var(correction=0)]), F32)


TOP_K = STATEMENTS.add(
    "TopK<T, true, true>(d, b, a, c, c[512].ReinterpretCast<bool>(), p[0], {}, {3, 64, 50}, p[1] != 0)",
    F32,
    F32,
    I32,
)


@pytest.mark.parametrize("largest", [True, False])
def test_top_k_is_stable_and_skips_padding_and_finished_rows(rng, largest):
    k, a, c = rng.randint(9, 16), noise(F32).round(), torch.arange(100, 4196, dtype=I32)
    c[512] = 1 << 16
    after = TOP_K(a, a, c, c, p=[k, largest])
    values, places = a[:192].view(3, 64)[:, :50].sort(descending=largest, stable=True)
    places = (places + 100).int()
    places[2] = 50
    assert after.kinds == []
    assert torch.equal(after.d[:48].view(3, 16)[:, :k], values[:, :k])
    assert torch.equal(after.b[:48].view(3, 16)[:, :k], places[:, :k])


def test_top_k_refuses_more_than_there_are(rng):
    assert TOP_K(p=[51, 1]).kinds == ["parameter_invalid"]


@pytest.mark.parametrize(
    ("run", "order", "batch"),
    [
        (
            STATEMENTS.add(
                f"static constexpr TransDataConfig to{{DataFormat::NCDHW, DataFormat::{name}}}; "
                "static constexpr TransDataConfig back{to.dstFormat, to.srcFormat}; "
                "const auto plain = MakeLayout(MakeShape(3, 20, 2, 2, 3), MakeStride()); "
                "using L = decltype(plain); TransData<to>(d, a, TransDataParams<L, L>{plain, plain}); "
                "TransData<back>(b, d, tmp, TransDataParams<L, L>{plain, plain})",
                I16,
            ),
            order,
            batch,
        )
        for name, order, batch in [("NDC1HWC0", (0, 3, 1, 4, 2), 3), ("FRACTAL_Z_3D", (3, 1, 4, 0, 2), 16)]
    ],
)
def test_formats_there_and_back(rng, run, order, batch):
    a = noise(I16)
    after, x = run(a, a), a[:1920].view(3, 20, 2, 16)[..., :6]
    expected = functional.pad(x, (0, 0, 0, 0, 0, 12, 0, batch - 3)).view(batch, 2, 16, 2, 6).permute(order)
    assert after.kinds == []
    assert torch.equal(after.d[: expected.numel()], expected.flatten())
    assert torch.equal(after.b[:1920].view(3, 20, 2, 16)[..., :6], x)


DEQUANT = "AscendDequant(d, a, {}, tmp, {{uint32_t(p[0]), uint32_t(p[2]), uint32_t(p[1])}})"


@pytest.mark.parametrize(
    ("run", "dtype", "scale"),
    [
        (STATEMENTS.add(DEQUANT.format("b"), F32, I32, F32), F32, None),
        (STATEMENTS.add(DEQUANT.format("b"), BF16, I32, F32), BF16, None),
        (STATEMENTS.add(DEQUANT.format("0.375f"), F32, I32, F32), F32, 0.375),
    ],
)
def test_dequantising(rng, run, dtype, scale):
    matrix, a, scales = Matrix(rng), torch.randint(-9999, 9999, (4096,), dtype=I32), noise(F32)
    after = run(a, a, scales, p=matrix.p)
    expected = matrix.of(a).float() * (scale or scales[: matrix.columns])
    assert set(after.kinds) <= {"output_uninitialised"}
    assert torch.equal(matrix.of(after.d), expected.to(dtype).double())


CHOOSE = "a.SetSize(p[0]); {}, b, tmp, {{3, 16, 32}})"
KEEP_WHERE_ZERO = STATEMENTS.add(CHOOSE.format("SelectWithBytesMask(d, a, s"), F32, F32, U8)
KEEP_WHERE_SET = STATEMENTS.add(CHOOSE.format("Select<T, int16_t, false>(d, s, a"), F16, F16, I16)


@pytest.mark.parametrize(("run", "dtype", "kind"), [(KEEP_WHERE_ZERO, F32, U8), (KEEP_WHERE_SET, F16, I16)])
def test_choosing_by_a_mask_of_elements(run, dtype, kind):
    a, mask = noise(dtype), (torch.randint(2, (3, 32)) << (7 if kind == U8 else 8)).to(kind)
    after, used = run(a, a, mask, p=[48], s=9), mask[:, :16].flatten()
    keeps = (used == 0) == (run is KEEP_WHERE_ZERO)
    assert after.kinds == []
    assert torch.equal(after.d[:48], torch.where(keeps, a[:48], 9))
    assert torch.equal(after.b[:48], used if run is KEEP_WHERE_ZERO else mask.flatten()[:48])
    assert run(a, a, mask, p=[64]).kinds == ["parameter_invalid"]
