"""The softmax family, the normalisations, their gradients and DropOut, against torch."""

import pytest
import torch
from emulated import ARCHS
from snippets import F16, F32, U8, U32, Statements, assert_same, noise
from torch.nn import functional

STATEMENTS = Statements()
ROWS, COLUMNS, PITCH = 6, 45, 48
SHAPE = f"SoftMaxTiling plan; const SoftMaxShapeInfo shape{{{ROWS}, {PITCH}, {ROWS}, {COLUMNS}}}; "
both_archs = pytest.mark.parametrize("arch", ARCHS)


def running(code, *dtypes, only_on=None):
    return pytest.mark.parametrize("run", [STATEMENTS.add(code, *dtypes or [F32], only_on=only_on)], ids=[""])


def rows(buffer):
    return buffer[: ROWS * PITCH].view(ROWS, PITCH)[:, :COLUMNS]


def firsts(buffer, count=ROWS):
    """Of each block of floats."""
    return buffer[: 8 * count : 8, None]


def assert_near(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=2e-5, atol=2e-5)


def buffers():
    return [noise(F32) for _ in range(4)]


@both_archs
@running(SHAPE + "LogSoftMax(d, b, c, a, tmp, LogSoftMaxTiling{}, shape); (void)plan")
def test_log_softmax_is_to_base_ten(run, arch):
    d, a, b, c = buffers()
    after = run(d, a, b, c, arch=arch)
    assert after.kinds == []
    assert_near(rows(after.d), rows(a).softmax(1).log10())
    assert_near(firsts(after.c), rows(a).amax(1, keepdim=True))


@running(SHAPE + "SoftMax<T, false, false, true>(d, b, c, a, plan, shape)")
def test_softmax_in_strips_of_16_columns(run):
    def plain(buffer):
        return rows(buffer[: ROWS * PITCH].view(-1, ROWS, 16).transpose(0, 1).flatten())

    d, a, b, c = buffers()
    assert_near(plain(run(d, a, b, c).d), plain(a).softmax(1))


@both_archs
@running(
    SHAPE + "SoftmaxFlash(d, b, c, a, b[64], b, c, plan, false, shape); "
    "SoftmaxFlash(d[512], b, c, a[512], b[64], b, c, plan, true, shape)"
)
def test_two_pieces_of_softmax_flash_make_one_softmax(run, arch):
    d, a, b, c = buffers()
    after = run(d, a, b, c, arch=arch)
    pieces = torch.cat([rows(after.d) * firsts(after.b[64:]), rows(after.d[512:])], 1)
    assert_near(pieces, torch.cat([rows(a), rows(a[512:])], 1).softmax(1))


@running(
    "SoftMaxTiling plan; const auto x = a.ReinterpretCast<half>(), y = d.ReinterpretCast<half>(); "
    "SoftmaxFlashV3<half, float>(y, c[64], b, c, x, y[4096], c[64], b, c, plan, {2, 512, 2, 512, 1, 8, 0}); "
    "SoftmaxFlashV3<half, float, true>(y, c[64], b, c, x[1024], y[4096], c[64], b, c, plan, {2, "
    "512, 2, 512, 2, 8, 0})"
)
def test_softmax_flash_v3_without_a_shift_keeps_the_mean_and_the_sum(run):
    x = noise(F16)
    after = run(noise(F32), x)
    whole = x[:2048].view(2, 2, 512).transpose(0, 1).flatten(1).float()
    assert_near(firsts(after.c[64:], 2), whole.mean(1, keepdim=True))
    assert_near(firsts(after.c, 2) + firsts(after.b, 2).log(), whole.logsumexp(1, keepdim=True))


@running(SHAPE + "(void)plan; result = AdjustSoftMaxRes(d, a, 0x3f800000, s, shape)")
def test_rows_with_a_given_maximum_are_replaced(run):
    d, a = noise(F32), noise(F32)
    assert run(d, a).result == 0
    a[16] = 1
    after = run(d, a, s=7)
    d[2 * PITCH : 3 * PITCH] = 7
    assert after.result == 1
    assert_same(after.d, d)


@both_archs
@running(SHAPE + "SoftmaxGrad(d, a, b, plan, false, shape); SoftmaxGradFront(c, a, b, tmp, plan, shape)")
def test_softmax_gradient(run, arch):
    d, a, b, c = buffers()
    after = run(d, a, b, c, arch=arch)
    assert after.kinds == []
    assert_near(rows(after.d), torch._softmax_backward_data(rows(a), rows(b), 1, F32))
    assert_near(firsts(after.c), (rows(a) * rows(b)).sum(1, keepdim=True))


LENGTHS = f"{{{ROWS}, {COLUMNS}, {PITCH}}}"


@both_archs
@running(
    f"LayerNorm(d, c, c[8], a, b, b[64], 0.01f, {LENGTHS}, LayerNormSeparateTiling{{}}); "
    f"Normalize<T, T, false, NLCFG_NOBETA>(d[512], c[16], c, c[24], a, b, b, 0.01f, {LENGTHS})"
)
def test_layer_norm_with_rstd_and_normalize(run, arch):
    d, a, b, c = buffers()
    c[24 : 24 + ROWS] = rows(a).var(1, correction=0)
    after = run(d, a, b, c, arch=arch)
    y, mean, rstd = torch.native_layer_norm(rows(a), [COLUMNS], b[:COLUMNS], b[64 : 64 + COLUMNS], 0.01)
    assert after.kinds == []
    assert_near(rows(after.d), y)
    assert_near(rows(after.d[512:]), y - b[64 : 64 + COLUMNS])
    assert_near(after.c[:24].view(3, 8)[:, :ROWS], torch.cat([mean, rstd, rstd], 1).T)


@both_archs
@running(
    f"const LayerNormGradTiling of_x{{0, 1, {ROWS}, {PITCH}, {COLUMNS}}}; "
    f"const LayerNormGradBetaTiling of_weights{{0, 1, {ROWS}, {PITCH}, {COLUMNS}}}; "
    "LayerNormGrad(d, d[512], a[512], a, c[8], c, b, 0.01f, of_x); "
    "LayerNormGradBeta(d[1024], d[1088], d[512], a[512], of_weights)"
)
def test_layer_norm_gradients(run, arch):
    d, a, b, c = buffers()
    c[8 : 8 + ROWS], c[:ROWS] = torch.var_mean(rows(a), 1, correction=0)
    after = run(d, a, b, c, arch=arch)
    leaves = [each.clone().requires_grad_() for each in (rows(a), b[:COLUMNS], b[:COLUMNS])]
    functional.layer_norm(leaves[0], [COLUMNS], *leaves[1:], 0.01).backward(rows(a[512:]))
    assert after.kinds == []
    results = (rows(after.d), after.d[1024:][:COLUMNS], after.d[1088:][:COLUMNS])
    for result, leaf in zip(results, leaves, strict=True):
        assert_near(result, leaf.grad)


@running("BatchNorm(d, c, c[64], a, b, b[8], 0.01f, BatchNormTiling{8, 64})")
def test_batch_norm_has_a_weight_for_each_batch(run):
    d, a, b, c = buffers()
    after, x = run(d, a, b, c), a[:512].view(8, 64)
    y = functional.batch_norm(x, None, None, training=True, eps=0.01) * b[:8, None] + b[8:16, None]
    assert_near(after.d[:512].view(8, 64), y)
    assert_near(after.c[:128], torch.cat([x.mean(0), x.var(0, correction=0)]))


@running(
    f"GroupNorm(d, c, c[8], a, b, b[8], tmp, 0.01f, GroupNormTiling{{1, {ROWS}, {COLUMNS}, 2, 3, {PITCH}}})"
)
def test_group_norm(run):
    d, a, b, c = buffers()
    expected = functional.group_norm(rows(a)[None], 2, b[:ROWS], b[8 : 8 + ROWS], 0.01)[0]
    assert_near(rows(run(d, a, b, c).d), expected)


@both_archs
@pytest.mark.parametrize(("width", "has_bits"), [(64, False), (96, False), (8, True), (32, True)])
@running("DropOut(d, a, b, 0.7f, {4, 64, uint32_t(p[0])})", F16, F16, U8)
def test_drop_out_tells_its_mask_by_the_shape(run, width, has_bits, arch):
    a, mask = noise(F16), noise(U8) % (255 if has_bits else 2)
    after = run(noise(F16), a, mask, p=[width], arch=arch)
    kept = mask[: 4 * width].view(4, width)
    if has_bits:
        kept = (kept[..., None] >> torch.arange(8) & 1).flatten(1)
    assert after.kinds == []
    assert_same(
        after.d[:256], torch.where(kept[:, :64].flatten() > 0, a[:256] * torch.tensor(1 / 0.7).half(), 0)
    )


@running(
    "PhiloxRandom<10>(d, {0, 0}, {0, 0, 0, 0}, 24); PhiloxRandom<10>(a, {0, 0}, {1, 0, 0, 0}, {8, 3, 4}); "
    "PhiloxRandom<10>(b.ReinterpretCast<float>(), {0, 0}, {0, 0, 0, 0}, 24)",
    U32,
    only_on="dav-3510",
)
def test_philox_gives_its_authors_known_answer(run):
    after = run()
    assert after.d[:4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert after.a[:12].tolist() == after.d[:24].view(3, 8)[:, 4:].flatten().tolist()
    assert after.b.view(F32)[:24].tolist() == [word % 2**23 / 2**23 for word in after.d[:24].tolist()]
