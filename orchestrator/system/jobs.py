"""Work for another process of ours, and the one protocol by which all of it is done.

A worker reads its job from its channel, and writes back any number of messages. The last is the job's answer,
or a `Failure`. The channel is a socket in place of stdin: nothing that is printed can be taken for a message,
and a profiler that wraps the worker passes it on.
"""

import ctypes
import os
import sys
from typing import Any

import msgspec

from orchestrator.model.errors import ExitCode, InfraError, OrchestratorError, UsageError
from orchestrator.model.events import Event
from orchestrator.system import wire

_LIBC = ctypes.CDLL(None)


class Progress(msgspec.Struct, tag=True):
    event: Event


class Failure(msgspec.Struct, tag=True):
    """An error that ended a job without its answer."""

    message: str
    hint: str = ""
    exit_code: ExitCode = ExitCode.INFRA_FAIL
    kind: str = "environment"

    @classmethod
    def of(cls, error: OrchestratorError) -> "Failure":
        kind = error.kind if isinstance(error, InfraError) else "environment"
        return cls(error.message, error.hint, error.exit_code, kind)

    def as_error(self) -> OrchestratorError:
        if self.exit_code == ExitCode.INFRA_FAIL:
            return InfraError(self.message, self.hint, kind=self.kind)
        error = UsageError(self.message, self.hint)
        error.exit_code = self.exit_code
        return error


class Channel:
    """The worker's end."""

    def __init__(self, descriptor: int, token: bytes = b"") -> None:
        """A token starts every line, which tells ours from those that a task writes to the descriptor."""
        self.descriptor, self._token = descriptor, token
        self._incoming = os.fdopen(descriptor, "rb", closefd=False)
        self._outgoing = os.fdopen(descriptor, "wb", closefd=False)

    def receive(self, kind: Any) -> Any:
        return wire.receive(self._incoming, kind)

    def send(self, message: object) -> None:
        # The worker may be killed as soon as this arrives, and what it printed must not be lost.
        sys.stdout.flush()
        _LIBC.fflush(None)
        wire.send(self._outgoing, message, self._token)

    def tell(self, event: Event) -> None:
        self.send(Progress(event))


class Job(msgspec.Struct, kw_only=True, tag=True):
    """A subclass holds all that its work needs, as fields that `wire` can carry."""

    def perform(self, channel: Channel) -> object:
        """Runs in the worker, and returns the answer."""
        raise NotImplementedError
