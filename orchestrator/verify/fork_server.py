"""A worker that imports torch once, while the compiler runs, and forks another for each job."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.system import process
from orchestrator.system.jobs import Channel, Failure, Job
from orchestrator.system.workers import Worker
from orchestrator.verify.protocol import Exited, Message

_TUNING = {
    # Freed tensors are reused, so that each new one does not fault its pages in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    # torch's idle threads would spin on the cores that the compiler needs.
    "OMP_WAIT_POLICY": "passive",
}


class ServeJob(Job, kw_only=True):
    device_type: str
    modules: list[str]
    """To import beforehand."""

    def perform(self, channel: Channel) -> None:
        from orchestrator.verify.workers.server import serve

        serve(self.device_type, self.modules, channel)


class ForkServer(Worker):
    """The jobs that it is sent run one at a time, in their order."""

    def __init__(self, job: ServeJob, variables: Mapping[str, str], log: Path) -> None:
        self._log = log
        with log.open("wb") as output:
            super().__init__(job, Message, env={**_TUNING, **variables}, stdout=output)
        self._unread = self.messages()

    def messages_of_the_next_job(self) -> Iterator[Message]:
        last_words = []
        for message in self._unread:
            if isinstance(message, Failure):
                last_words.append(message.message)
                continue
            yield message
            if isinstance(message, Exited):
                return
        ending = process.describe_exit(self.returncode or 0)
        printed = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-3:]
        raise InfraError(
            "\n".join([f"The process that imports torch and torch_npu {ending}.", *printed, *last_words]),
            "Check that `import torch, torch_npu` works under `orchestrate exec`.",
        )
