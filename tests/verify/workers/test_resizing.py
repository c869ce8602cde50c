import pytest
import torch

from orchestrator.verify.workers.resizing import resized


@pytest.mark.parametrize("lengths", [[100, 7, 128, 90], [100]])
def test_an_axis_does_not_shrink_below_the_lengths_along_it(lengths):
    inputs = [torch.randn(len(lengths), 128), torch.tensor(lengths)]
    with pytest.raises(ValueError, match="too short"):
        resized(inputs, {128: 64}, 0)
    assert resized(inputs, {128: 256}, 0)[0].shape[1] == 256


def test_small_integers_do_not_hold_an_axis():
    inputs = [torch.randn(4, 128), torch.tensor([9, 0, 3, 9])]
    assert resized(inputs, {128: 3}, 0)[0].shape == (4, 3)


def test_indices_that_are_distinct_within_a_row_stay_so():
    experts = [torch.rand(24, 20).topk(4).indices]
    for sizes, shape in (({24: 51}, (51, 4)), ({4: 3}, (24, 3))):
        (chosen,) = resized(experts, sizes, 0)
        assert chosen.shape == shape
        assert all(len(set(row)) == shape[1] for row in chosen.tolist())
    with pytest.raises(ValueError, match="within a row"):
        resized(experts, {4: 8}, 0)
