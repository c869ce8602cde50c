import importlib
import sys
from pathlib import Path

for _path in Path(__file__).parent.glob("a2/*.py"):
    sys.modules[f"{__package__}.{_path.stem}"] = importlib.import_module(f"{__package__}.a2.{_path.stem}")
