"""Where tensors lie, for each way of laying out a core's memory, and what they tell of themselves."""

import pytest
import torch
from emulated import ARCHS, run_kernel

CASES = {
    "positions": (
        """TQue<TPosition::VECOUT, 1> queue; pipe.InitBuffer(queue, 1, 64);
        auto x = queue.AllocTensor<half>()[16].ReinterpretCast<float>();
        tell(x.GetPosition() == int(TPosition::VECOUT));
        tell(x.address_.bufferAddr, x.GetLength(), x.GetSize());""",
        [1, 32, 32, 8],
    ),
    "an_address_by_hand": (
        """LocalTensor<int32_t> x, y; TBuffAddr address; address.bufferAddr = 64; x.SetAddr(address);
        x.SetValue(9, 7); y.InitBuffer(96, 8); tell(y.GetValue(1), y.GetSize());
        y.address_.bufferAddr = 32; tell(y.GetValue(17)); y.SetAddrWithOffset(x, 8); tell(y.GetValue(1));""",
        [7, 8, 7, 7],
    ),
    "a_copied_address_still_frees_its_buffer": (
        """TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 1, 64); LocalTensor<half> x;
        x.SetAddr(queue.AllocTensor<float>().address_); tell(queue.HasIdleBuffer());
        queue.FreeTensor(x); tell(queue.HasIdleBuffer());""",
        [0, 1],
    ),
    "a_tag_goes_with_the_buffer": (
        """TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 2, 64); auto x = queue.AllocTensor<half>();
        x.SetUserTag(5); queue.EnQue(x);
        tell(queue.DeQue<half>().GetUserTag(), queue.AllocTensor<half>().GetUserTag());""",
        [5, -1],
    ),
    "shapes": (
        """uint32_t padded[] = {3, 16}, real[] = {3, 10}; LocalTensor<half> x;
        x.SetShapeInfo(ShapeInfo(2, padded, 2, real, DataFormat::ND));
        tell(GetShapeSize(x.GetShapeInfo()), x.GetShapeInfo().originalShape[1]);""",
        [48, 10],
    ),
    "pools": (
        """TBufPool<TPosition::VECCALC> outer, first, second; TBuf<> x, y, z;
        pipe.InitBuffer(x, 32); pipe.InitBufPool(outer, 1024); outer.InitBuffer(x, 33);
        outer.InitBufPool(first, 512); outer.InitBufPool(second, 256, first);
        first.InitBuffer(y, 64); second.InitBuffer(z, 64); tell(at(x), at(y), at(z));
        pipe.InitBuffer(x, 32); tell(at(x));""",
        [32, 96, 96, 1056],
    ),
    "a_pool_is_filled_more_often_than_a_pipe_has_buffers": (
        """TBufPool<TPosition::VECCALC> pool; TQue<TPosition::VECIN, 1> queue; pipe.InitBufPool(pool, 64);
        for (int i = 0; i < 70; ++i) { pool.InitBuffer(queue, 2, 32); pool.Reset(); }
        pipe.InitBuffer(queue, 1, 32); tell(queue.AllocTensor<half>().GetPhyAddr());""",
        [64],
    ),
    "a_queue_at_given_addresses": (
        """TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, Std::make_tuple(4096, 64), Std::make_tuple(1024u, 32u));
        for (int i = 0; i < 2; ++i) { auto x = queue.AllocTensor<half>();
          tell(x.GetPhyAddr(), x.GetSize()); }""",
        [4096, 32, 1024, 16],
    ),
    "the_rest_of_ub": (
        """TBuf<> x; pipe.InitBuffer(x, 100); LocalTensor<uint8_t> rest;
        PopStackBuffer<uint8_t, TPosition::LCM>(rest);
        tell(rest.GetPhyAddr(), rest.GetSize() > 180 * 1024);
        tell(pipe.GetAbsAddr<TPosition::VECIN, half>(64, 16).GetPhyAddr());""",
        [128, 1, 64],
    ),
    "the_standard_library": (
        """int a, b; Std::tie(a, b) = Std::make_tuple(3, int64_t{4}); auto pair = Std::make_tuple(a, 2.5f);
        Std::get<0>(pair) += b; using Pair = decltype(pair);
        tell(Std::get<0>(pair), Std::tuple_size_v<Pair>, Std::is_tuple_v<Pair>, Std::is_tuple_v<int>);
        tell(Std::is_one_of_v<Std::tuple_element<1, Pair>::type, half, float>);
        tell(Std::is_floating_point_v<half>);
        tell(Std::min(a, 2u), Std::max(a, int64_t{9}), Std::abs(-a));
        tell(Std::sqrt(int64_t{17}), Std::ceil_align(a, 8));
        tell(SizeOfBits<int4b_t>::value, SizeOfBits<half>::value);""",
        [7, 2, 1, 0, 1, 1, 2, 9, 3, 4, 8, 4, 16],
    ),
    "the_standard_librarys_constants": (
        """int a; Std::tie(Std::ignore, a) = Std::make_tuple(3, 4); tell(a, Std::divide(9, a));
        using Product = decltype(Std::Int<6>{} * Std::Int<7>{} - Std::Int<2>{}); tell(Product::value);
        tell(Std::is_constant<40, const Product&>::value, Std::is_constant<41, Product>::value);
        tell(Std::is_constant<4, int>::value, Std::tuple_size<const Std::tuple<int, half>>::value);
        tell(Std::is_one_of_value<int, 2, 1, 2>::value, Std::is_one_of_value_v<int, 3, 1, 2>);""",
        [4, 2, 40, 1, 0, 0, 2, 1, 0],
    ),
}
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
struct Teller {
  template <typename... Values> __aicore__ void operator()(Values... values) { ((*next++ = values), ...); }
  __gm__ int64_t* next;
};
__aicore__ uint64_t at(TBuf<>& buffer) { return buffer.Get<uint8_t>().GetPhyAddr(); }
""" + "".join(
    f'extern "C" __global__ __vector__ void {name}(__gm__ int64_t* out) '
    f"{{ TPipe pipe; Teller tell{{out}}; {code} }}\n"
    for name, (code, _) in CASES.items()
)


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("name", CASES)
def test_layout(name, arch):
    expected = CASES[name][1]
    outcome = run_kernel(SOURCE, name, torch.full([len(expected)], -9), arch=arch)
    assert (outcome.tensors[0].tolist(), outcome.kinds) == (expected, [])
