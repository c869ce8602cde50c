from collections import OrderedDict, namedtuple

import pytest
import torch

from orchestrator.task.checks import Checks, OutputRule
from orchestrator.verify.workers.conduct import changed_inputs, lazy_outputs, views_of_inputs

X = torch.arange(6.0)


class OwnTensor(torch.Tensor):
    pass


class OwnList(list):
    pass


def with_attribute(name):
    tensor = X.clone()
    setattr(tensor, name, print)
    return tensor


def messages(findings):
    return [finding.message for finding in findings]


@pytest.mark.parametrize(
    "result",
    [
        X,
        torch.nn.Parameter(X),
        with_attribute("my_note"),
        [X, (X, None, 1.5), {"a": X}],
        OrderedDict(a=X),
        namedtuple("Pair", "a b")(X, X),
        X.max(0),
    ],
)
def test_plain_results_are_not_lazy(result):
    assert messages(lazy_outputs(result)) == []


@pytest.mark.parametrize(
    ("result", "start"),
    [
        (X.as_subclass(OwnTensor), "The output is a OwnTensor"),
        (OwnList([X]), "The output is a OwnList"),
        (with_attribute("cpu"), "The output overrides cpu"),
        ((X, {"a": [X.as_subclass(OwnTensor)]}), "A part of the output is a OwnTensor"),
    ],
)
def test_a_result_that_can_run_the_tasks_code_is_lazy(result, start):
    (finding,) = lazy_outputs(result)
    assert (finding.kind, finding.message.partition(",")[0]) == ("lazy_output", start)


@pytest.mark.parametrize("view", [X, X[5:], X.view(2, 3).T])
def test_a_view_of_an_input_must_be_declared(view):
    result, inputs = (X.clone(), view), [3, [X.clone(), X]]
    for checks in (Checks(), Checks(in_place=[0], outputs={"0": OutputRule(view=True)})):
        assert messages(views_of_inputs(result, inputs, checks)) == [
            "output[1] shares its memory with input 1."
        ]
    for checks in (Checks(in_place=[1]), Checks(outputs={"1": OutputRule(view=True)})):
        assert messages(views_of_inputs(result, inputs, checks)) == []


def test_what_lies_right_beside_an_input_is_no_view_of_it():
    memory = bytearray(12)
    before, given, after = (
        torch.frombuffer(memory, dtype=torch.float32, count=1, offset=at) for at in (0, 4, 8)
    )
    assert messages(views_of_inputs((before, after), [given], Checks())) == []


@pytest.mark.parametrize(("result", "given"), [(X[:0], X), (None, X), (X.to_sparse(), X), (X, X.to_sparse())])
def test_what_has_no_plain_memory_is_no_view(result, given):
    assert messages(views_of_inputs(result, [given], Checks())) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda given: given[1].add_(1),
        lambda given: given[0][0].neg_(),  # Zero, whose sign alone changes.
        lambda given: given[0].resize_(2, 3),
        lambda given: given[1].unsqueeze_(0),
        lambda given: given[1].as_strided([1], [1], 1).add_(1),  # A gap between its elements.
        lambda given: given.pop(),
    ],
)
def test_a_changed_input_must_be_declared(change):
    now, then = ([7, torch.tensor(torch.nan), [X.clone(), X.clone()[::2]]] for _ in range(2))
    assert messages(changed_inputs(now, then, Checks())) == []
    change(now[2])
    assert messages(changed_inputs(now, then, Checks(in_place=[1]))) == ["ModelNew changed input 2."]
    assert messages(changed_inputs(now, then, Checks(in_place=[2]))) == []
