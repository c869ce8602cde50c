"""A source as one kind of core sees it, from its preprocessed text to checked IR."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import NamedTuple

from . import address_spaces, background, narrowing, reporting
from .clang import Clang
from .device_code import DeviceCode
from .ir import Module
from .launch_headers import Launchers
from .launches import RewriteError, Settings, rewrite_launches
from .reporting import Rejected, Remark
from .stand_ins import StandIns
from .twins import Twins


class MendedError(Exception):
    """A failure was no mistake of the project's, and the source is to be compiled again."""


class Checked(NamedTuple):
    module: Module
    device: DeviceCode
    faults: list[Rejected]
    diagnostics: str


class DevicePass:
    def __init__(
        self, stand_ins: StandIns, settings: Settings, twins: Twins, clang: Clang, root: str
    ) -> None:
        self.stand_ins = stand_ins
        self._settings = settings
        self._twins = twins
        self._clang = clang
        self._root = root
        self.text = ""
        self._to_ir: Callable[[], tuple[str, str, list[Remark]]] | None = None

    def rewrite(self, launchers: Launchers | None) -> None:
        with self.mending():
            text = rewrite_launches(self.stand_ins.text(), self._root, self._settings, launchers)
        text = self._twins.kept_apart(text)
        if text != self.text:
            self.text, self._to_ir = text, None

    def start(self) -> None:
        """Compiles in the background."""
        self._to_ir = self._to_ir or background.start(partial(address_spaces.to_ir, self.text, self._clang))

    def check(self) -> Checked:
        with self.mending():
            self._to_ir = self._to_ir or cache(partial(address_spaces.to_ir, self.text, self._clang))
            ir, diagnostics, space_errors = self._to_ir()
            module = Module(ir, self._root)
            narrowing.check(self.text, module, self._clang)
            device = DeviceCode(module)
            faults = device.faults(self._settings.npu_arch)
            if space_errors:
                faults += address_spaces.faults(space_errors, device.lines(), self._root)
            if errors := [fault for fault in faults if fault.kind is None]:
                raise subprocess.CalledProcessError(
                    1, "clang", stderr=diagnostics + reporting.as_diagnostics(errors)
                )
        return Checked(module, device, faults, diagnostics)

    @contextmanager
    def mending(self, *other_texts: str) -> Iterator[None]:
        """Raises MendedError for a failure that twins or a gap explain. They may be in `other_texts` too."""
        try:
            yield
        except subprocess.CalledProcessError as failure:
            errors = failure.stderr
            if not isinstance(errors, str):
                raise
            texts = [self.stand_ins.text(), *other_texts]
            has_twins = any(self._twins.note_clashes(each, errors) for each in texts)
            if has_twins or self.stand_ins.leave_out_failures(errors):
                raise MendedError from None
            raise
        except RewriteError as failure:
            if self.stand_ins.leave_out_failures(str(failure).replace(": error: ", ":1: error: ", 1)):
                raise MendedError from None
            raise
