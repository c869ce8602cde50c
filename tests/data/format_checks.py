"""Run by tests/emulator/test_torch_device.py. The argument says whether FRACTAL_NZ waits to be allowed."""

import copy
import ctypes
import sys

import pytest
import torch
import torch_npu

NZ, ND = torch_npu.Format.FRACTAL_NZ, torch_npu.Format.ND


def in_bands(matrices):
    width = 32 if matrices.itemsize == 1 else 16
    rows, columns = matrices.shape[-2:]
    padded = torch.nn.functional.pad(matrices, (0, -columns % width, 0, -rows % 16))
    return padded.unflatten(-1, (-1, width)).transpose(-3, -2).flatten()


def as_a_kernel_sees(tensor):
    stored = ctypes.string_at(tensor.data_ptr(), tensor.untyped_storage().nbytes())
    return torch.frombuffer(bytearray(stored), dtype=tensor.dtype)


def is_nz(tensor):
    return torch_npu.get_npu_format(tensor) == NZ


torch.manual_seed(0)
needs_permission = sys.argv[1] == "waits"
assert is_nz(torch_npu.npu_format_cast(torch.ones(16, 16).npu(), NZ)) != needs_permission
torch.npu.config.allow_internal_format = True

for dtype in (torch.int8, torch.float16, torch.bfloat16, torch.float32):
    for shape in ((16, 32), (1, 1), (19, 70), (3, 2, 33, 17)):
        x = torch.randint(-100, 100, shape).to(dtype)
        nz = torch_npu.npu_format_cast(x.npu(), 29)
        assert is_nz(nz)
        assert (nz.shape, nz.stride()) == (x.shape, x.stride())
        assert torch.equal(as_a_kernel_sees(nz), in_bands(x))
        for same in (nz, nz + 0, nz.clone(), copy.deepcopy(nz), nz.mT.contiguous().mT):
            assert torch.equal(same.cpu(), x)
        plain = torch_npu.npu_format_cast(nz, ND)
        assert not is_nz(plain)
        assert torch.equal(as_a_kernel_sees(plain), x.flatten())
        nz[..., -1, ::2] = 7
        x[..., -1, ::2] = 7
        assert torch.equal(as_a_kernel_sees(nz), in_bands(x))

x = torch.randn(20, 40).half()
is_950 = "950" in torch.npu.get_device_name()
transposed = torch_npu.npu_format_cast(x.npu().T, NZ)
assert torch.equal(transposed.cpu(), x.T)
assert torch.equal(as_a_kernel_sees(transposed), in_bands(x.T if is_950 else x))

weight = x.npu()
torch_npu.npu_format_cast_(weight, NZ)
assert torch.equal(as_a_kernel_sees(weight.contiguous().npu()), in_bands(x))
assert [is_nz(weight.clone()), is_nz(torch.empty_like(weight))] == [not is_950] * 2
with pytest.raises(RuntimeError, match=r"npu device|CPU"):
    torch_npu.npu_format_cast(x, NZ)
