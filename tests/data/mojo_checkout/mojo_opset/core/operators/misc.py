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


class MojoAttend(MojoOperator):
    def __init__(self, scale=None):
        super().__init__()
        self.scale = scale

    def forward(self, query, key, value, causal: bool):
        output = torch.nn.functional.scaled_dot_product_attention(
            query, key, value, dropout_p=0.0, is_causal=causal, scale=self.scale, enable_gqa=True
        )
        return output  # noqa: RET504 (as mojo_opset writes it)


class MojoMaskedAttend(MojoOperator):
    def forward(self, query, key, value, mask):
        return torch.nn.functional.scaled_dot_product_attention(query, key, value, mask)


class MojoSort(MojoOperator):
    def forward(self, x, descending=False):
        return x.sort(descending=descending).values


class MojoDeclared(MojoOperator):
    def forward(self, x):
        raise NotImplementedError
