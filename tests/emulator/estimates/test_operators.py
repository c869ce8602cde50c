"""torch's operators, from a call on the CPU to its estimate."""

import pytest
import torch
from judging import job_with
from torch.nn import functional

from orchestrator.emulator.estimates import operators
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.model.chips import find_chip
from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.model.operator_calls import OPERATORS_NAME
from orchestrator.profiling.recording import summarize_recording
from orchestrator.verify.workers import operator_log
from orchestrator.verify.workers.operator_log import OperatorLog, encoded
from orchestrator.verify.workers.reference_model import Reference

COSTS = costs_of(find_chip("910b3"))
X = torch.randn(64, 256)
ROWS = torch.tensor([3, 1, 4])


def listed(function, *inputs):
    log = OperatorLog(__file__, None, "cpu")
    with torch.no_grad(), log.recording():
        function(*inputs)
    return log.calls


@pytest.fixture
def summary(tmp_path):
    def of(function, *inputs, costs=COSTS, start="warm"):
        (tmp_path / LAUNCH_LOG_NAME).touch()
        (tmp_path / OPERATORS_NAME).write_bytes(encoded(listed(function, *inputs)))
        Estimator(None, costs, start).estimate(tmp_path)  # Nothing is launched, so nothing is replayed.
        return summarize_recording(tmp_path, 1)

    return of


@pytest.fixture
def us(summary):
    return lambda *arguments, **keywords: summary(*arguments, **keywords).estimate.latency_us


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize(
    ("function", "names"),
    [
        (lambda x: x.t()[1:].unsqueeze(0).expand(2, -1, -1).chunk(2), ""),
        (lambda x: (x.contiguous().reshape(-1).float(), torch.empty_like(x), x[0, 0].item()), ""),
        (lambda x: x[:0] + 1, ""),
        (lambda x: x.t().contiguous(), "clone"),
        (lambda x: x.t().reshape(-1), "clone"),
        (lambda x: (x.t() * 2).contiguous(), "mul"),
        (lambda x: x.to(torch.float16), "to_copy"),
        (lambda x: torch.cat([x, torch.zeros_like(x)]), "zeros_like cat"),
        (lambda x: x / torch.tensor(64.0).sqrt(), "div"),
        (lambda x: x.sum().sqrt(), "sum sqrt"),
        (lambda x: functional.layer_norm(x, [256]), "layer_norm"),
        (lambda x: functional.rms_norm(x, [256], x[0]), "rms_norm"),
        (lambda x: torch.rms_norm(x, [256]), "rms_norm"),
        (lambda x: x.softmax(-1), "softmax"),
        (lambda x: functional.linear(x.view(4, 16, 256), x, x[0, :64]), "addmm"),
        (lambda x: functional.scaled_dot_product_attention(*[x[None]] * 3), "scaled_dot_product_attention"),
        (lambda x: functional.max_pool1d(x, 2), "max_pool1d"),
        (lambda x: torch.equal(x, x), "equal"),
    ],
)
def test_it_lists_what_a_card_would_launch(function, names, mode):
    assert [call.plain_name for call in listed(mode()(function), X)] == names.split()


@pytest.mark.parametrize(
    ("function", "read", "written"),
    [
        (lambda x: x + x[0], 65 * 1024, 64 * 1024),
        (lambda x: x * x, 64 * 1024, 64 * 1024),
        (lambda x: x[0].expand(64, 256).contiguous(), 1024, 64 * 1024),
        (lambda x: x[:, :16].neg(), 64 * 64, 64 * 64),
        (lambda x: x.fill_(1), 0, 64 * 1024),
        (lambda x: torch.neg(x[0], out=x[1]), 1024, 1024),
        (lambda x: torch.neg(x, out=x), 64 * 1024, 64 * 1024),
        (lambda x: functional.embedding(ROWS, x), 3 * 1024 + 24, 3 * 1024),
        (lambda x: x[ROWS], 3 * 1024 + 24, 3 * 1024),
        (lambda x: x.index_put_([ROWS], X[:3]), 3 * 1024 + 24, 3 * 1024),
        (lambda x: x.index_add_(0, ROWS, X[:3]), 6 * 1024 + 24, 3 * 1024),
        (lambda x: x.index_add(0, ROWS, X[:3]), 67 * 1024 + 24, 64 * 1024),
    ],
)
def test_bytes_are_those_that_move(function, read, written):
    (call,) = listed(function, X.clone())
    assert [sum(each.bytes for each in side) for side in (call.reads, call.writes)] == [read, written]


@pytest.mark.parametrize(
    ("function", "multiply_adds"),
    [
        (lambda x: x @ x.t(), 64 * 64 * 256),
        (lambda x: x.view(4, 16, 256) @ x.view(4, 256, 16), 4 * 16 * 16 * 256),
        (
            lambda x: functional.conv2d(x.view(1, 4, 64, 64), X[0, :144].view(8, 2, 3, 3), groups=2),
            62 * 62 * 144,
        ),
        (lambda x: functional.conv_transpose1d(x[None], X[0].view(64, 2, 2), stride=2), 256 * 256),
        (lambda x: functional.scaled_dot_product_attention(*[x.view(2, 2, 64, 64)] * 3), 2 * 4 * 64**3),
    ],
)
def test_products_have_their_arithmetic(function, multiply_adds):
    (call,) = listed(function, X)
    assert sum(each.count * each.m * each.n * each.k for each in call.products) == multiply_adds


def test_everyday_operators_have_a_cost(summary):
    def everything(x):
        image, small = x.view(2, 8, 32, 32), x[:8, :8]
        for name in (
            "gelu",
            "silu",
            "mish",
            "softplus",
            "elu",
            "hardswish",
            "logsigmoid",
            "glu",
            "normalize",
        ):
            getattr(functional, name)(x)
        for name in ("argmax", "cumsum", "sort", "logsumexp", "var", "amax", "max", "median", "log_softmax"):
            getattr(x, name)(1)
        for name in ("sin", "tril", "nonzero", "isfinite", "unique", "erf", "norm", "diag", "rot90"):
            getattr(small, name)()
        x.topk(4), x[x > 0], x.gather(1, ROWS[None]), x.scatter(1, ROWS[None], 1.0), x.flip(0), x.roll(1)
        torch.where(x > 0, x, 0.0), x.repeat(2, 1), torch.stack([x, x]), x.clamp(0, 1).char() >> 1, x**1.7
        functional.cross_entropy(x[:3], ROWS), functional.one_hot(ROWS), functional.pad(x, [1, 1])
        functional.group_norm(image, 2), functional.instance_norm(image), functional.avg_pool2d(image, 2)
        functional.embedding_bag(ROWS[None], x), torch.cdist(small, small)
        functional.interpolate(image, scale_factor=2), functional.dropout(x), torch.einsum("ab,cb->ac", x, x)

    found = summary(everything, X)
    assert found.no_estimate is None
    assert found.estimate.rough


@pytest.mark.parametrize(
    "function",
    [
        lambda x: functional.layer_norm(functional.gelu(x[1:, 0]), [256]).softmax(-1),
        lambda x: functional.cross_entropy(x[0, :3], ROWS),
        lambda x: functional.conv1d(x, x[:, :, :3]),
        lambda x: functional.scaled_dot_product_attention(*[x[None]] * 3),
    ],
)
def test_gradients_cost_more_than_their_operators(us, function):
    @torch.enable_grad()
    def gradient(x):
        return torch.autograd.grad(function(x.requires_grad_()).sum(), x)

    slow = COSTS.changed(operator_cube_efficiency=0.001)
    x = X.view(4, 16, 256)
    assert us(gradient, x.clone(), costs=slow) > 2 * us(function, x, costs=slow)


@pytest.mark.parametrize("chip", ["910b3", "950pr_9599"])
def test_the_table_names_only_instructions_that_have_a_cost(chip):
    named = {name for recipe in operators._recipes().values() for name in recipe.instructions}
    assert named <= costs_of(find_chip(chip)).instructions.keys()


@torch.library.custom_op("test_operators::opaque", mutates_args=())
def opaque(x: torch.Tensor) -> torch.Tensor:
    return x + 1


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (
            lambda x: torch.linalg.qr(x + 1),
            "aten::linalg_qr has no estimate, since the model has no cost for it",
        ),
        (lambda x: torch.ops.test_operators.opaque(x), "it is not one of torch's own"),
        (lambda x: torch.from_numpy(x.numpy() * 2) + 1, "it hands the data to code outside torch"),
        (lambda x: x.to_sparse() * 2, "its operands cannot be described"),
    ],
)
def test_what_cannot_be_costed_leaves_the_call_without_an_estimate(summary, function, reason):
    found = summary(function, X)
    assert found.estimate is None
    assert reason in found.no_estimate
    assert f"(test_operators.py:{function.__code__.co_firstlineno})" in found.no_estimate


def test_list_that_is_cut_short_gives_no_estimate(summary, tmp_path):
    summary(torch.neg, X)
    (tmp_path / OPERATORS_NAME).write_bytes((tmp_path / OPERATORS_NAME).read_bytes()[:-1])
    Estimator(None, COSTS).estimate(tmp_path)
    assert "incomplete" in summarize_recording(tmp_path, 1).no_estimate


def test_endless_list_is_given_up(summary, monkeypatch):
    monkeypatch.setattr(operator_log, "MOST_OPERATORS", 3)
    assert summary(lambda x: [-x for _ in range(3)], X).estimate
    assert "more than 3 of torch's operators" in summary(lambda x: [-x for _ in range(9)], X).no_estimate


def test_reference_that_refuses_to_be_watched_still_runs():
    def shy(x):
        assert not torch._C._len_torch_dispatch_stack()
        return -x

    reference = Reference(job_with(), shy)
    assert torch.equal(reference.expect([X], lists_operators=True)["native"]["output"], -X)
    assert reference.operators is None


def test_launches_bytes_and_arithmetic_each_cost(us):
    large = torch.ones(2048, 1024)
    assert us(lambda x: x.neg().neg(), X) == pytest.approx(2 * us(torch.neg, X), rel=0.01)
    assert us(torch.neg, X) < us(torch.neg, large.half()) < us(torch.neg, large) < us(torch.erf, large)
    assert us(torch.neg, large) < us(torch.neg, large.t())
    assert us(torch.clone, large[:1024]) < us(torch.clone, large[:, ::2])
    assert us(functional.embedding, ROWS, large) < 1.2 * us(torch.neg, large[:3])


def test_products_cost_by_their_type_and_attention_by_what_it_sees(summary, us):
    square = torch.ones(1024, 1024)
    slow = COSTS.changed(operator_cube_efficiency=0.001)
    wide = summary(torch.mm, square, square).estimate
    assert (wide.bound, wide.pipe_us.keys()) == ("aic_mac", {"aic_mte2", "aic_mac", "aic_fixpipe"})
    assert wide.limit_us < wide.latency_us < 2 * wide.limit_us
    assert us(torch.mm, X, X.t(), costs=slow) == pytest.approx(
        4 * us(torch.mm, X.half(), X.half().t(), costs=slow), rel=0.05
    )
    attend = lambda causal: lambda x: functional.scaled_dot_product_attention(x, x, x, is_causal=causal)  # noqa: E731
    heads = square.view(1, 32, 512, 64)
    assert 0.5 < us(attend(True), heads) / us(attend(False), heads) < 0.7


def test_the_whole_call_decides_what_is_warm(summary, us):
    parts = [torch.ones(1 << 20) for _ in range(8)]
    small_l2 = COSTS.changed(l2_bytes=12 << 20)
    alone = us(torch.neg, parts[0], costs=small_l2)
    assert alone == us(torch.neg, parts[0])
    assert us(lambda: [-each for each in parts], costs=small_l2) > 1.5 * 8 * alone
    # Each temporary takes the place of the last.
    assert us(
        lambda x: [None for _ in range(8) if x.neg() is None], parts[0], costs=small_l2
    ) == pytest.approx(8 * alone, rel=0.01)

    cleared, first = (us(torch.neg, parts[0], start=start) for start in ("cleared", "first_launch"))
    assert alone < cleared == pytest.approx(first - COSTS["first_launch_us"], abs=0.001)
    assert us(lambda x: x.neg().neg(), parts[0], start="cleared") < 1.9 * cleared
    assert summary(torch.neg, X, start="cleared").estimate.start == "cleared"
