"""Runs a launch's programs one after another. One that waits keeps its core, and another core carries on."""

import itertools
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import numpy

from . import races
from .device import chip
from .reporting import Place, fault, report, running
from .values import after, builder, note

_HINT = "Split the work into two launches, or never launch more programs than there are cores."


class _Abandoned(BaseException):
    """Ends a waiting program once another has failed."""


@dataclass(eq=False)
class _Waiter:
    program: int
    place: Place
    stuck_at: int | None
    """How often memory had changed, if its loop cannot end before the next change."""
    turn: threading.Event = field(default_factory=threading.Event)


class Programs:
    """Each core is a thread, and only one of them runs at a time."""

    current: "Programs"

    def __init__(self, sizes: Sequence[int], body: Callable[[], object]) -> None:
        self._sizes, self._body, self._count = sizes, body, math.prod(sizes)
        self._started = 0
        self._waiters: list[_Waiter] = []
        self._threads: list[threading.Thread] = []
        self._error: BaseException | None = None
        self._filling_the_cubes: _Waiter | None = None
        self._first_to_wait: tuple[int, Place] | None = None
        self.uses_cubes = False

    def run(self) -> None:
        Programs.current = self
        builder.set_grid_dim(*self._sizes)
        self._work()
        for index in itertools.count():  # The list may grow meanwhile.
            if index == len(self._threads):
                break
            self._threads[index].join()
        if self._error:
            raise self._error
        if self.uses_cubes and self._filling_the_cubes:
            self._deadlock(self._filling_the_cubes, chip().cube_cores)

    def run_one(self, program: int) -> None:
        self._enter(program)
        with numpy.errstate(all="ignore"):
            self._body()
        note("end")

    def wait(self, place: Place, is_stuck: bool) -> None:
        waiter = _Waiter(running.program, place, races.history.changes if is_stuck else None)
        self._first_to_wait = self._first_to_wait or (waiter.program, place)
        self._waiters.append(waiter)
        if not self._error:
            self._hand_over()
            waiter.turn.wait()
        if self._error:
            raise _Abandoned
        self._enter(waiter.program)

    def note_release(self, place: Place) -> None:
        """The first to wait had no earlier program left to wait for."""
        if self._first_to_wait == (running.program, place):
            message = (
                f"program {running.program:,} of {self._count:,} waits for a later one. That ends only if "
                f"the two run at once, and {chip().soc} runs {self._cores()} of this kernel's at a time."
            )
            report(
                kind="waits_for_later_program", severity="warning", message=message, hint=_HINT, place=place
            )

    def _cores(self) -> int:
        return chip().cube_cores if self.uses_cubes else chip().vector_cores

    def _enter(self, program: int) -> None:
        running.program = program
        _, height, depth = self._sizes
        builder.set_grid_idx(program // (height * depth), program // depth % height, program % depth)

    def _work(self) -> None:
        try:
            while self._started < self._count and not self._error:
                self._started += 1
                self.run_one(self._started - 1)
            if self._waiters:
                self._hand_over()
        except BaseException as error:
            self._error = self._error or error
            for waiter in self._waiters:
                waiter.turn.set()

    def _hand_over(self) -> None:
        changes, waiters = races.history.changes, self._waiters
        woken = next((each for each in waiters if each.stuck_at not in (None, changes)), None)
        if not woken and self._started < self._count and len(waiters) < self._cores():
            # Whether the kernel needs cube cores may show only after the wait.
            if sum(each.stuck_at == changes for each in waiters) >= chip().cube_cores:
                self._filling_the_cubes = self._filling_the_cubes or waiters[0]
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()
            return
        woken = woken or next((each for each in waiters if each.stuck_at is None), None)
        if not woken:
            self._deadlock(min(waiters, key=lambda each: each.program), len(waiters))
        waiters.remove(woken)
        woken.turn.set()

    def _deadlock(self, waiter: _Waiter, waiting: int) -> NoReturn:
        if self._started < self._count or (self.uses_cubes and self._filling_the_cubes):
            why = (
                f"all {waiting} cores hold programs that wait, so the rest of the {self._count:,} never start"
            )
            hint = _HINT
        else:
            why = "nothing in it changes, and no other program is left that could end it"
            hint = "Check the loop's condition, and that each flag or lock starts cleared and is released."
        message = f"program {waiter.program:,} would stay in this loop for ever: {why}."
        fault(kind="core_deadlock", message=message, hint=hint, place=waiter.place, program=waiter.program)


def install() -> None:
    after("create_dot", lambda *_: setattr(Programs.current, "uses_cubes", True))
