"""The codes that operators append to their error messages."""

from enum import IntEnum
from functools import partial


class ErrCode(IntEnum):
    SUCCESS, PARAM, TYPE, VALUE, PTR, INTERNAL, MEMORY = range(7)
    NOT_SUPPORT, NOT_FOUND, UNAVAIL, SYSCALL, TIMEOUT, PERMISSION = range(7, 13)
    ACL, HCCL, GE, EXCEPT = 100, 200, 300, 999


def _suffix(number: int, module: str, error: ErrCode) -> str:
    return f"\n[ERROR] ERR{number:02}{error.value:03} {module} {error.name}"


pta_error = partial(_suffix, 0, "PTA")
ops_error = partial(_suffix, 1, "OPS")
dist_error = partial(_suffix, 2, "DIST")
graph_error = partial(_suffix, 3, "GRAPH")
