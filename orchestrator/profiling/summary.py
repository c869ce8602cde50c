"""What one call of an operator costs."""

import msgspec


class CallSummary(msgspec.Struct, kw_only=True):
    latency_us: float | None = None
