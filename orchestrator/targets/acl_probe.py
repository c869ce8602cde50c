"""Prints the name of device 0, or why it cannot be used.

It runs as a script in a process of its own, because a broken driver may crash or hang. It asks ACL
directly, because importing torch_npu takes many seconds.
"""

import ctypes
import sys


def main() -> int:
    try:
        acl = ctypes.CDLL("libascendcl.so")
    except OSError as error:
        print(f"error: {error}")
        return 1
    acl.aclrtGetSocName.restype = ctypes.c_char_p
    for function, argument in (("aclInit", None), ("aclrtSetDevice", 0)):
        if status := getattr(acl, function)(argument):
            print(f"error: {function} failed with code {status}")
            return 1
    print(f"soc: {(acl.aclrtGetSocName() or b'').decode()}", flush=True)
    acl.aclrtResetDevice(0)
    acl.aclFinalize()
    return 0


if __name__ == "__main__":
    sys.exit(main())
