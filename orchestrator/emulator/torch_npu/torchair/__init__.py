"""torch_npu brings torchair with it, and scripts import it even when they use no graph mode."""

from torch_npu._gaps import missing_attribute


def __getattr__(name: str) -> object:
    raise missing_attribute("torchair", name, is_real=not name.startswith("_"))
