"""Scaffold, build, verify and profile Ascend NPU operators.

The names in __init__.pyi are the public API; every other module may change. They are imported on first use,
which keeps the command's start-up short.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
