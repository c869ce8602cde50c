"""Finds the longest that ModelNew lets each axis be, by asking it with its kernels held back."""

import os
import time
from typing import Any

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, Limit, VerifyJob
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.probe_shapes import MOST_VARIED_AXES
from orchestrator.verify.workers.resizing import Sizes, axes_of, bytes_of, few_of_each, resized
from orchestrator.verify.workers.session import Session
from orchestrator.verify.workers.variants import load_inputs

_LONGEST = 1 << 17
_MOST_BYTES = 32 << 20


def find_limits(job: VerifyJob, channel: Channel) -> None:
    session = Session(job, channel)
    os.environ[DEVICE_LOG_VARIABLE] = os.devnull
    deadline = time.monotonic() + job.checks.probe_seconds
    for case in job.cases:
        inputs = load_inputs(job, case, 0)
        # A few long rows are quicker to run than many short ones, and likelier to fail.
        for axis in reversed(axes_of(inputs)[:MOST_VARIED_AXES]):
            if sizes := _Search(session, inputs, deadline).limit_of(axis):
                channel.send(Limit(case, sizes))


class _Search:
    def __init__(self, session: Session, inputs: list[Any], deadline: float) -> None:
        self._session, self._inputs, self._deadline = session, inputs, deadline

    def limit_of(self, axis: int) -> dict[int, int] | None:
        others = self._short_other_axes(axis)
        longest = _LONGEST
        while longest > axis and bytes_of(self._inputs, others | {axis: longest}) > _MOST_BYTES:
            longest //= 2
        if longest <= axis or self._accepts(others | {axis: longest + 1}):
            return None
        # Bit by bit from the top, so that every try is as aligned as it can be.
        length = 0
        for bit in reversed(range(longest.bit_length())):
            if length < longest and self._accepts(others | {axis: length + (1 << bit)}):
                length += 1 << bit
        return others | {axis: length} if length > axis else None

    def _short_other_axes(self, axis: int) -> dict[int, int]:
        """As many as ModelNew lets be short."""
        others: dict[int, int] = {}
        for other, few in few_of_each(self._inputs).items():
            if other not in (axis, few) and self._accepts(others | {other: few}):
                others[other] = few
        return others

    def _accepts(self, sizes: Sizes) -> bool:
        session = self._session
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise SystemExit
        session.channel.send(Began("asking ModelNew which sizes it accepts", seconds, may_fail=True))
        try:
            inputs = tensors.to_device(resized(self._inputs, sizes, session.job.seed), session.job.device)
            session.reset()
            with session.kernels.watching(suppress=True):
                session.call(inputs)
        except Exception:
            return False
        return True
