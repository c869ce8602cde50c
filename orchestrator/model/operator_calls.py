"""The torch operators of one call, as far as their cost depends on them. Workers write this."""

import msgspec

OPERATORS_NAME = "operators.json"
"""In a recording of the emulator: a list of OperatorCall."""


class Operand(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a tensor that an operator reads or writes."""

    buffer: int
    """Numbers the call's allocations. One that is freed and made again keeps its number, as on a card."""
    buffer_bytes: int
    offset: int
    span_bytes: int
    """From its first byte to its last."""
    bytes: int
    """Those that are moved: a broadcast counts once, and a gather by what it picks."""
    run_bytes: int
    """How many of them lie together."""
    is_indexed: bool = False
    is_converted: bool = False
    """Whether a kernel of its own first makes it contiguous, or afterwards puts it in place."""


class Product(msgspec.Struct, frozen=True):
    """So many products of an m by k matrix and a k by n one."""

    count: int
    m: int
    n: int
    k: int


class OperatorCall(msgspec.Struct, kw_only=True, omit_defaults=True):
    name: str
    """Such as `aten::add`."""
    plain_name: str = ""
    """The same for all forms of an operator."""
    file: str | None = None
    line: int | None = None
    log_bytes: int = 0
    """How long the launch log was when it ran."""
    reads: list[Operand] = []
    writes: list[Operand] = []
    elements: int = 0
    """Those that its vector arithmetic goes over."""
    dtype: str = ""
    element_bytes: int = 0
    is_pointwise: bool = False
    casts: bool = False
    transposes: bool = False
    products: list[Product] = []
    uncosted: str | None = None
    """Why the rest does not tell its cost. It completes "..., since"."""
