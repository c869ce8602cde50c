"""`ncu-capture`, as a job for another machine."""

import os

from orchestrator.model.events import Event
from orchestrator.pipeline.reply import Reply
from orchestrator.profiling.ncu.capture import capture_with_ncu
from orchestrator.system.jobs import Channel, Job


class NcuJob(Job, kw_only=True):
    folder: str
    command: list[str]
    ncu: str | None
    timeout: float | None

    def perform(self, channel: Channel) -> Reply:
        def warn(text: str) -> None:
            channel.tell(Event("", "ncu", "note", text))

        os.chdir(self.folder)
        return Reply(answer=capture_with_ncu(self.command, warn, self.ncu, self.timeout))
