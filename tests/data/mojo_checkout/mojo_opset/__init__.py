import importlib
from pathlib import Path

for _path in Path(__file__).parent.glob("backends/ttx/[of]*/*.py"):
    importlib.import_module(f"mojo_opset.backends.ttx.{_path.parent.name}.{_path.stem}")
