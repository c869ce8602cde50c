"""The interpreter spends much of its time describing the same few types. Here each is described once."""

from typing import Any

import triton.language as tl
from triton.runtime import interpreter


def install() -> None:
    numpy_type, make_type, make_tensor = interpreter._get_np_dtype, tl.block_type.__init__, tl.tensor.__init__
    numpy_types: dict[str, Any] = {}
    types: dict[object, dict[str, Any]] = {}
    tensors: dict[str, dict[str, Any]] = {}

    def known_numpy_type(dtype: Any) -> Any:
        if dtype.name not in numpy_types:
            numpy_types[dtype.name] = numpy_type(dtype)
        return numpy_types[dtype.name]

    def make_known_type(self: Any, element_ty: Any, shape: Any) -> None:
        key = (
            element_ty.name,
            *(size if type(size) is int else getattr(size, "value", None) for size in shape),
        )
        if key not in types:
            make_type(self, element_ty, shape)
            types[key] = dict(vars(self))
        vars(self).update(types[key])

    def make_known_tensor(self: Any, handle: Any, type: Any) -> None:
        if type.name not in tensors:
            make_tensor(self, None, type)
            tensors[type.name] = dict(vars(self))
        vars(self).update(tensors[type.name], handle=handle)

    interpreter._get_np_dtype = known_numpy_type
    if not isinstance(tl.block_type(tl.int1, [1]).shape, list):  # Older releases' shapes can be changed.
        tl.block_type.__init__, tl.tensor.__init__ = make_known_type, make_known_tensor
