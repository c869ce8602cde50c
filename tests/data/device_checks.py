"""Run by tests/emulator/test_torch_device.py, where the emulator's torch_npu is on the path."""

import copy
import itertools

import pytest
import torch
import torch_npu

torch.manual_seed(0)
x = torch.randn(6, 8)
convolution = torch.nn.Conv1d(6, 2, 3)
for function in (
    lambda t: t[1:, ::2].t().contiguous(),
    lambda t: t.view(-1).unfold(0, 4, 2).sum(1),
    lambda t: t.to(torch.bfloat16).float() @ t.t(),
    lambda t: torch.cat([t, t]).softmax(-1),
    lambda t: t.clone().add_(1).resize_(3),
    lambda t: t[t > 0],
    lambda t: torch.view_as_real(torch.view_as_complex(t.view(6, 4, 2)).conj().resolve_conj()),
    lambda t: copy.deepcopy(t),
    lambda t: torch.arange(5, device=t.device) * t[0, 0].item(),
    lambda t: copy.deepcopy(convolution).to(t.device)(t),
    lambda t: torch.autograd.grad((t.requires_grad_() ** 2).sum(), t)[0],
):
    on_device = function(x.npu())
    assert on_device.device == torch.device("npu:0")
    torch.testing.assert_close(on_device.cpu(), function(x.clone()))

# The cube adds one product after another, in float32.
for dtype, (m, k, n) in itertools.product(
    (torch.float16, torch.bfloat16), ((1, 1, 1), (19, 300, 270), (290, 33, 5))
):
    a, b = torch.randn(m, 2, k).to(dtype).transpose(0, 1), torch.randn(2, k, n).to(dtype)
    expected = sum(a[..., i, None].float() * b[:, None, i].float() for i in range(k)).to(dtype)
    out = torch.empty(m, 2, n, dtype=dtype, device="npu").transpose(0, 1)
    assert torch.equal(torch.bmm(a.npu(), b.npu(), out=out).cpu(), expected)
    assert torch.equal((a[1].npu() @ b[1].npu()).cpu(), expected[1])
with pytest.raises(RuntimeError, match="cannot be multiplied"):
    torch.mm(x.half().npu(), x.half().npu(), out=x.half().npu())

for dtype in (torch.float32, torch.float16, torch.bfloat16):
    assert torch.empty(1000, dtype=dtype, device="npu").isnan().all()
with pytest.raises(RuntimeError, match="one device"):
    torch.ones(1, device="npu:1")
assert not hasattr(torch_npu, "npu_rms_norm")

print(torch.npu.get_device_name(), torch.npu.get_device_properties(0).vector_core_num)
