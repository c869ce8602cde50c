import random

import pytest
import torch


@pytest.fixture
def rng(request):
    """Seeds torch too, from the test's name."""
    source = random.Random(request.node.name)
    torch.manual_seed(source.getrandbits(32))
    return source
