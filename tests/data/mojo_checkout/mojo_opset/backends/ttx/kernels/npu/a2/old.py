import torch


def old_impl(x: torch.Tensor) -> torch.Tensor:
    return x.clone()
