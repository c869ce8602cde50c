"""The profiler core: collectors record, readers yield one model, and analysis reads only that model.

The names in __init__.pyi are public. They are imported on first use: reading tables loads polars.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
