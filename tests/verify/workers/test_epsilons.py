import pytest
import torch
from torch.nn import functional

from orchestrator.verify.workers.epsilons import values_that_show_one


def rms(x, eps):
    return x.float() * (x.float().square().mean(-1, keepdim=True) + eps).rsqrt()


def shown_for(model, dtype):
    torch.manual_seed(0)
    inputs = [torch.randn(8, 256).to(dtype), torch.randn(256).to(dtype)]
    return values_that_show_one(lambda given: {"output": model(*given)}, inputs)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    "model",
    [
        lambda x, w, eps: rms(x, eps) * w,
        lambda x, w, eps: rms(x + w, eps),
        lambda x, w, eps: rms(x, torch.tensor(eps)),
        lambda x, w, eps: functional.rms_norm(x, [256], w, eps),
        lambda x, w, eps: functional.layer_norm(x, [256], w, w, eps),
        lambda x, w, eps: functional.group_norm(x, 4, eps=eps),
        lambda x, w, eps: functional.normalize(x.float(), eps=eps),
        lambda x, w, eps: x / (x.float().std(-1, keepdim=True) + eps),
        lambda x, w, eps: x / x.float().abs().amax(-1, keepdim=True).clamp(min=eps),
    ],
)
def test_the_values_tell_a_model_from_one_without_its_epsilon(model, dtype):
    shown = shown_for(lambda x, w: model(x, w, 1e-6), dtype)
    right, wrong = (model(*shown.inputs, eps).double() for eps in (1e-6, 0.0))
    assert right.isfinite().all()
    assert not torch.allclose(wrong, right, rtol=0.05, atol=0.05 * float(right.abs().mean()))


@pytest.mark.parametrize(
    "model",
    [lambda x, w: torch.tanh(x) * w, lambda x, w: x * 1e-4 + 1, lambda x, w: torch.add(x, w, alpha=1e-4)],
)
def test_a_model_without_an_epsilon_gets_no_tiny_values(model):
    assert shown_for(model, torch.float32) is None
