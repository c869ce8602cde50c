from . import _dispatch  # noqa: F401
from .old import old_impl

__all__ = [
    "old_impl",
]
