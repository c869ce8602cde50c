"""The job of recording one bench case, and its answer."""

import msgspec

from orchestrator.system.jobs import Channel, Job
from orchestrator.verify.protocol import Raised


class Recorded(msgspec.Struct, kw_only=True, tag=True):
    case_id: str | None = None
    calls: int = 0
    host_us: float | None = None
    raised: Raised | None = None
    is_ours: bool = True
    """Whether the exception came from the device's software, outside the user's code."""


class CaseJob(Job, kw_only=True):
    bench_file: str
    operator_file: str
    case_id: str | None
    seed: int
    collector: str
    device_type: str
    profile_dir: str

    def perform(self, channel: Channel) -> Recorded:
        from orchestrator.pipeline.bench.worker import record_case

        return record_case(self)
