"""Writes each program's instructions, with the waits that the compiler puts between pipes."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import FrameType
from typing import BinaryIO

import msgspec

from orchestrator.emulator.trace import Call, CoreKind, Event, Footprint, Kind, Launch, Pipe, framed

from ..device import chip
from ..reporting import is_users, running

_FRAME_EVENTS = 256
# Looking up an enum's member is slow.
_WORK, _SCALAR, _CORE = Kind.WORK, Pipe.S, CoreKind.VECTOR
# Scalar instructions, all assumed: to fetch the arguments and find the program's place in the grid, and to
# describe the operands of an instruction.
_TO_START = 200
_TO_PREPARE = {Pipe.S: 0, Pipe.V: 8, Pipe.M: 60, Pipe.MTE1: 30, Pipe.MTE2: 60, Pipe.MTE3: 60, Pipe.FIX: 60}
# A trace counts operations before optimisation, and about this many become one instruction.
_SOURCE_OPERATIONS = 2


@dataclass(eq=False)
class Site:
    """One instruction of the compiled kernel, which has a buffer for its result."""

    call: int
    readers: list[Pipe] = field(default_factory=list)
    """The other pipes that read that buffer."""


@dataclass(eq=False)
class Spot:
    """One operation in the kernel's source."""

    file: str
    line: int
    sites: dict[str, Site] = field(default_factory=dict)


class Issued(msgspec.Struct, frozen=True, gc=False):
    site: Site
    pipe: Pipe
    number: int
    """Among the program's instructions."""
    spot: Spot


class Program:
    def __init__(self, block: int) -> None:
        self.block = block
        self.events: list[Event] = []
        self.scalar_work = _TO_START
        self.issued = 0
        self.awaited: defaultdict[tuple[Pipe, Pipe], int] = defaultdict(int)
        """The last instruction before the first pipe last waited for the second."""
        self.releases: dict[Site, list[int]] = {}
        """The links of the signals that free each site's other buffer."""
        self.stored: dict[object, Issued] = {}
        """The last store through each argument."""
        self.ranges: dict[int, Issued] = {}
        """By their repeats. The compiler takes them out of loops."""


class Recorder:
    def __init__(self, file: BinaryIO, kernel: str, programs: int, is_multibuffered: bool) -> None:
        self._file, self._kernel, self._count = file, kernel, programs
        self._is_multibuffered = is_multibuffered
        self._programs: dict[int, Program] = {}
        self._spots: dict[tuple[int, int], Spot] = {}
        self._calls: dict[tuple[str, str, int], int] = {}
        self._new_calls: list[Call] = []
        self._links = 0
        self._is_lost = False
        self.uses_cubes = False
        self._write_header()

    @property
    def program(self) -> Program:
        try:
            return self._programs[running.program]
        except KeyError:
            return self._programs.setdefault(running.program, Program(running.program))

    def here(self) -> Spot:
        frame: FrameType | None = sys._getframe(2)
        while frame and not is_users(frame.f_globals.get("__name__", "")):
            frame = frame.f_back
        if frame is None:
            return self._definition()
        if (key := (id(frame.f_code), frame.f_lasti)) not in self._spots:
            self._spots[key] = Spot(frame.f_code.co_filename, frame.f_lineno)
        return self._spots[key]

    def issue(
        self,
        spot: Spot,
        api: str,
        pipe: Pipe,
        footprints: list[Footprint],
        needs: Iterable[Issued],
        amount: int = 0,
        holds_scalar: bool = False,
        times: int = 1,
    ) -> Issued:
        """It starts once `needs` have finished, and the buffer for its result is free."""
        program, site, waits = self.program, spot.sites.get(api) or self._site(spot, api), 0
        self._add_scalar_work(program, spot, _TO_PREPARE[pipe])
        for need in needs:
            source, other = need.site, need.pipe
            if other is _SCALAR:
                continue
            if other is not pipe and pipe is not _SCALAR and pipe not in source.readers:
                source.readers.append(pipe)
            if need.number > program.awaited[pipe, other]:
                program.awaited[pipe, other] = program.issued
                waits |= 1 << other
        if site.readers:
            waits |= self._take_buffer(program, site, pipe)
        holds = int(holds_scalar)
        program.events.append(
            Event(_WORK, program.block, _CORE, pipe, site.call, 0, amount, waits, holds, footprints, times)
        )
        if len(program.events) >= _FRAME_EVENTS:
            self._write_frame(program)
        program.issued += 1
        return Issued(site, pipe, program.issued, spot)

    def barrier(self) -> None:
        self._add(self.program, Kind.BARRIER, Pipe.ALL, self._site(self.here(), "tl.debug_barrier"))

    def refuse(self, reason: str) -> None:
        if reason not in (spot := self.here()).sites:
            self._add(self.program, Kind.UNCOSTED, Pipe.S, self._site(spot, reason))

    def end_program(self) -> None:
        program, spot = self.program, self._definition()
        self._add_scalar_work(program, spot)
        self._add(program, Kind.BARRIER, Pipe.ALL, self._site(spot, "end of the program"))
        self._write_frame(self._programs.pop(program.block))

    def finish(self) -> None:
        """Only now is it known which cores the kernel needs. Their number takes one byte either way."""
        self._file.seek(0)
        self._write_header()

    def _take_buffer(self, program: Program, site: Site, pipe: Pipe) -> int:
        """With two buffers, it waits for those that read the result before the last. Gives implied waits."""
        if site not in program.releases:
            program.releases[site] = []
        elif not self._is_multibuffered:
            return sum(1 << reader for reader in site.readers)
        else:
            for link in program.releases[site]:
                self._add(program, Kind.WAIT, pipe, site, link)
            program.releases[site] = links = []
            for reader in site.readers:
                self._links += 1
                links.append(self._links)
                self._add(program, Kind.SIGNAL, reader, site, self._links)
        return 0

    def _add_scalar_work(self, program: Program, spot: Spot, more: int = 0) -> None:
        if amount := (program.scalar_work + more) * _SOURCE_OPERATIONS:
            call = (spot.sites.get("scalar work") or self._site(spot, "scalar work")).call
            program.events.append(Event(_WORK, program.block, _CORE, _SCALAR, call, 0, amount, 0, 0, []))
            program.scalar_work = 0

    def _add(self, program: Program, kind: Kind, pipe: Pipe, site: Site, link: int = 0) -> None:
        program.events.append(Event(kind, program.block, _CORE, pipe, site.call, link, 0, 0, 0, []))

    def _site(self, spot: Spot, api: str) -> Site:
        if api not in spot.sites:
            if (key := (api, spot.file, spot.line)) not in self._calls:
                self._calls[key] = len(self._calls)
                self._new_calls.append(Call(api.encode(), spot.file.encode(errors="replace"), spot.line))
            spot.sites[api] = Site(self._calls[key])
        return spot.sites[api]

    def _definition(self) -> Spot:
        assert running.code
        return Spot(running.code.co_filename, running.code.co_firstlineno)

    def _write_frame(self, program: Program) -> None:
        self._write((self._new_calls, program.events))
        self._new_calls, program.events = [], []

    def _write_header(self) -> None:
        cores = chip().cube_cores if self.uses_cubes else chip().vector_cores
        self._write(Launch(self._kernel.encode(), chip().soc.encode(), self._count, cores))

    def _write(self, frame: object) -> None:
        """Want of room costs only the estimate, and the rest of the run needs what the trace took."""
        if self._is_lost:
            return
        packed = framed(frame)
        with contextlib.suppress(OSError):
            if self._file.write(packed) == len(packed):
                return
        self._is_lost = True
        self._file.truncate(0)
