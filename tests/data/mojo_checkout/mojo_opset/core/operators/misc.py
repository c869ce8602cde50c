import torch
from mojo_opset.core import MojoOperator


class MojoSoftGate(MojoOperator):
    def __init__(self, beta=1.5):
        super().__init__()
        self.beta = beta

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Its second parameter has the name of a variable of the kernel."""
        gate = torch.sigmoid(self.beta * x.float())
        return (torch.nn.functional.gelu(mask) * gate - (x - torch.tanh(x).clamp(min=0)) ** 2).to(x.dtype)


class MojoRowMax(MojoOperator):
    def forward(self, x):
        return (-x.abs()).amax(dim=-1, keepdim=True)


class MojoAffine(MojoOperator):
    def forward(self, x, weight, bias):
        return torch.nn.functional.linear(x, weight, bias)


class MojoSort(MojoOperator):
    def forward(self, x, descending=False):
        return x.sort(descending=descending).values


class MojoDeclared(MojoOperator):
    def forward(self, x):
        raise NotImplementedError
