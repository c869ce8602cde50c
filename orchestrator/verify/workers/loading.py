"""Loads a build's libraries, without a device, and says which operators they register."""

import contextlib
import ctypes
from pathlib import Path

import torch

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, Loaded, VerifyJob


def load_libraries(job: VerifyJob, channel: Channel) -> None:
    """The others are loaded only if need be, since two may be variants that exclude each other."""

    def load(path: str, mode: int = ctypes.RTLD_LOCAL) -> None:
        channel.send(Began(f"loading {Path(path).name}", job.timeout))
        ctypes.CDLL(path, mode)

    main, *others = job.libraries
    try:
        load(main)
    except OSError:
        # kernel.py may load another first, for its symbols.
        for other in others:
            with contextlib.suppress(OSError):
                load(other, ctypes.RTLD_GLOBAL)
        load(main)
    channel.send(Loaded(unregistered(job)))
    for other in others:
        if unregistered(job):
            load(other)
            channel.send(Loaded(unregistered(job)))


def unregistered(job: VerifyJob) -> list[str]:
    return [name for name in job.operators if not torch._C._jit_get_schemas_for_operator(name)]
