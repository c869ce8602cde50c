"""A process that imports torch once, while the compiler runs, and forks a worker for each job."""

import contextlib
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from orchestrator.model.errors import InfraError
from orchestrator.system import process
from orchestrator.system.wire import encode
from orchestrator.verify.protocol import Exited, Job, Message


class ForkServer:
    """Jobs run one at a time, in the order submitted."""

    def __init__(self, variables: Mapping[str, str], arguments: Sequence[str], log: Path) -> None:
        """`arguments` are the kind of device, then modules to import."""
        self._log = log
        with log.open("wb") as stderr:
            self._process = subprocess.Popen(
                [*process.python_module("orchestrator.verify.workers.server"), *arguments],
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )

    def submit(self, job: Job) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # `messages` says why the server is gone.
            self._process.stdin.write(encode(job))
            self._process.stdin.flush()

    def messages(self) -> Iterator[Message]:
        """Those of the oldest job whose end has not been read, up to that end."""
        assert self._process.stdout
        for line in self._process.stdout:
            message: Message = msgspec.json.decode(line, type=Message)
            yield message
            if isinstance(message, Exited):
                return
        ending = process.describe_exit(self._process.wait())
        last_words = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-3:]
        raise InfraError(
            "\n".join([f"The process that imports torch and torch_npu {ending}.", *last_words]),
            "Check that `import torch, torch_npu` works under `orchestrate exec`.",
        )

    def close(self) -> None:
        process.stop(self._process)
        for stream in (self._process.stdin, self._process.stdout):
            assert stream
            with contextlib.suppress(BrokenPipeError):
                stream.close()
