"""Kernels whose results are known. pytest runs this under `orchestrate exec`."""

import pytest
import torch
import triton
import triton.language as tl
from triton.language.extra.cann import extension, libdevice
from triton.runtime.libentry import libentry

exp = tl.exp


@libentry()
@triton.jit
def apply(x_ptr, y_ptr, out_ptr, F: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(out_ptr + i, F(tl.load(x_ptr + i), tl.load(y_ptr + i, care_padding=False)))


def run(function, x, y):
    out = torch.empty_like(x, device="npu")
    apply[(1,)](x.npu(), y.npu(), out, triton.jit(function), len(x), multibuffer=True, unit_flag=True)
    return out.cpu()


def arithmetic(x, y):
    return (x + y) * x - y


def comparing(x, y):
    return tl.where(x < y, -x, tl.maximum(x, y))


def constants(x, y):
    return x + tl.full(x.shape, 1.5, x.dtype)


def through_integers(x, y):
    return (x * 8).to(tl.int32).to(x.dtype)


def through_float32(x, y):
    return x.to(tl.float32) * y.to(tl.float32) + 0.001


def masks(x, y):
    return tl.where((x > 0 and y > 0) or not x > -1, x, y)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (arithmetic, arithmetic),
        (comparing, lambda x, y: torch.where(x < y, -x, torch.maximum(x, y))),
        (constants, lambda x, y: x + 1.5),
        (through_integers, lambda x, y: (x * 8).int().to(x.dtype)),
        (through_float32, lambda x, y: (x.float() * y.float() + 0.001).to(x.dtype)),
        (masks, lambda x, y: torch.where((x > 0) & (y > 0) | (x <= -1), x, y)),
    ],
)
def test_results_are_torchs_to_the_bit(function, expected, dtype):
    x, y = torch.randn(2, 3001).to(dtype)
    assert torch.equal(run(function, x, y), expected(x, y))


def test_bfloat16_sums_and_products():
    @triton.jit
    def kernel(x_ptr, out_ptr, sums_ptr, total_ptr):
        square = tl.arange(0, 24)[:, None] * 24 + tl.arange(0, 24)[None, :]
        x = tl.load(x_ptr + square)
        tl.store(out_ptr + square, tl.dot(x, x))
        tl.store(sums_ptr + tl.arange(0, 24), tl.sum(x, axis=1))
        tl.atomic_add(total_ptr + tl.arange(0, 24), tl.sum(x, axis=0).to(tl.bfloat16))

    x = torch.randint(-4, 5, (24, 24)).bfloat16()
    out, sums, total = torch.empty(24, 24).npu(), torch.empty(24).npu(), torch.ones(24).bfloat16().npu()
    kernel[(2,)](x.npu(), out, sums, total)
    assert torch.equal(out.cpu(), x.float() @ x.float())
    assert torch.equal(sums.cpu(), x.float().sum(1))
    assert torch.equal(total.cpu(), 1 + 2 * x.sum(0))


def test_slices_and_hints_in_both_spellings():
    def function(x, y):
        tl.compile_hint(x, "hint")
        tl.multibuffer(y, 2)
        part = tl.extract_slice(x, [1], [3], [2]) + extension.get_element(y, [4])
        return extension.flip(tl.extra.cann.extension.insert_slice(y, part, [0], [3], [1]))

    assert run(function, torch.arange(7.0), torch.arange(7.0) * 10).tolist() == [60, 50, 40, 30, 45, 43, 41]


def test_a_scalar_comparison_joins_a_mask_and_an_integer_is_a_truth_value():
    @triton.jit
    def kernel(x_ptr, count, scale):
        i = tl.arange(0, 4)
        tl.store(x_ptr + i, 1, mask=(count > 0) & (i < 1))
        tl.store(x_ptr + i, 2, mask=(scale > 0) & (i == 1))
        tl.store(x_ptr + i, 3, mask=count and i == 2)

    x = torch.zeros(4).npu()
    kernel[(1,)](x, 2, 0.5)
    assert x.cpu().tolist() == [1, 2, 3, 0]


def test_libdevice_and_an_alias():
    def function(x, y):
        return libdevice.tanh(x) + tl.math.tanh(y) + libdevice.pow(exp(x), 2.0)

    x, y = torch.randn(2, 50)
    torch.testing.assert_close(run(function, x, y), x.tanh() + y.tanh() + x.exp() ** 2)


def test_a_strided_view_a_loop_variable_and_a_float_argument():
    @triton.jit
    def kernel(x_ptr, stride, scale):
        for row in range(3):
            place = x_ptr + row.to(tl.int64) * stride
            tl.store(place, tl.load(place) * scale.to(tl.float32))

    x = torch.ones(3, 2).npu()
    kernel[(1,)](x[:, 1], 2, 2.5)
    assert x.cpu().tolist() == [[1, 2.5]] * 3


def test_a_table_of_pointers():
    @triton.jit
    def kernel(table, offset):
        tl.store(tl.load(table).to(tl.pointer_type(tl.float32)) + offset, 7.0)

    x = torch.zeros(4).npu()
    kernel[(1,)](torch.tensor([x.data_ptr()]).npu(), 3)
    assert x.cpu().tolist() == [0, 0, 0, 7]


def test_the_driver_describes_the_chip():
    driver = triton.runtime.driver.active
    properties = driver.utils.get_device_properties("npu")
    assert (properties["num_aicore"], properties["num_vectorcore"]) == (20, 40)
    assert driver.get_current_target().arch == "Ascend910B3"


def test_what_a_card_refuses():
    x = torch.ones(4)
    with pytest.raises(ValueError, match="on the cpu"):
        apply[(1,)](x, x, x, None, 4)
    with pytest.raises(TypeError, match="launch option multibufer"):
        apply[(1,)](x, x, x, None, 4, multibufer=True)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mathematics_takes_narrow_types(dtype):
    def function(x, y):
        return tl.where(y > 0, tl.exp(x), tl.where(y > -1, x.sigmoid(), x.tanh()))

    x, y = torch.randn(2, 500).to(dtype)
    torch.testing.assert_close(
        run(function, x, y), torch.where(y > 0, x.exp(), torch.where(y > -1, x.sigmoid(), x.tanh()))
    )


def test_a_cast_saturates_if_asked():
    def function(x, y):
        return tl.cast(x, tl.int8, overflow_mode="saturate") + y.to(tl.int8).to(tl.int32)

    x, y = torch.tensor([[300, -300, 5, 0], [0, 0, 0, 257]], dtype=torch.int32)
    assert run(function, x, y).tolist() == [127, -128, 5, 1]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.int16, torch.int8])
def test_atomics_take_narrow_types(dtype):
    @triton.jit
    def kernel(x_ptr, out_ptr):
        i = tl.arange(0, 4)
        tl.atomic_add(out_ptr + i * 0, tl.load(x_ptr + i), mask=i < 3)
        tl.atomic_max(out_ptr + 1 + i * 0, tl.load(x_ptr + i))

    out = torch.zeros(2, dtype=dtype).npu()
    assert kernel[(1,)](torch.tensor([1, -7, 3, 9], dtype=dtype).npu(), out).name == "kernel"
    assert out.cpu().tolist() == [-3, 9]


def test_lanes_that_are_not_padded_hold_no_zeros():
    @triton.jit
    def kernel(x_ptr, CARE: tl.constexpr):
        i = tl.arange(0, 8)
        tl.store(x_ptr, tl.sum(tl.load(x_ptr + i, mask=i < 3, care_padding=CARE)))

    padded, unpadded = torch.ones(3).npu(), torch.ones(3).npu()
    kernel[(1,)](padded, True)
    kernel[(1,)](unpadded, False)
    assert padded.cpu()[0] == 3
    assert unpadded.cpu()[0].isnan()


def test_block_pointers_advance_and_keep_to_their_boundaries():
    @triton.jit
    def transpose(x_ptr, out_ptr, rows, columns):
        source = tl.make_block_ptr(x_ptr, (rows, columns), (columns, 1), (0, 0), (4, 8), (1, 0))
        target = tl.make_block_ptr(out_ptr, (rows, columns), (1, rows), (0, 0), (4, 8), order=(0, 1))
        for _ in range(0, rows, 4):
            block = tl.load(source, boundary_check=(0, 1), padding_option="zero")
            tl.store(target, block.to(target.dtype.element_ty), boundary_check=(0, 1))
            source = tl.advance(source, (4, 0))
            target = target.advance((4, 0))

    x, out = torch.randn(10, 5), torch.empty(5, 10).npu()
    transpose[(1,)](x.npu(), out, 10, 5)
    assert torch.equal(out.cpu(), x.T)
