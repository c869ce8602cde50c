import torch


class _Dispatching:
    @classmethod
    def get_registered_backends(cls):
        return ["torch", *["ttx"] * bool(cls.__subclasses__())]

    @classmethod
    def get_backend_impl(cls, name, strict):
        return cls.__subclasses__()[0] if name == "ttx" else cls


class MojoOperator(_Dispatching, torch.nn.Module):
    pass


class MojoFunction(_Dispatching, torch.autograd.Function):
    pass
