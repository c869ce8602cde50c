"""The least time that a chip needs for some work, however it is written."""

from orchestrator.emulator.estimates.costs import Costs
from orchestrator.model.estimate import Start


def least_us(
    costs: Costs, start: Start, read_bytes: int, written_bytes: int, arithmetic_cycles: float
) -> float:
    """Without the launch. What fits in L2 need not go to HBM, and need not come from there if it is warm."""
    moved = read_bytes + written_bytes
    if start == "warm":
        through_hbm = max(0, moved - costs["l2_bytes"])
    else:
        through_hbm = read_bytes + max(0, written_bytes - costs["l2_bytes"])
    return costs.microseconds(
        max(moved / costs["l2_rate"], through_hbm / costs["hbm_rate"], arithmetic_cycles)
    )
