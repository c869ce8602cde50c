"""The parent of each program that we start. It ends whatever the program leaves behind.

It is a process of its own, so it does that even after `kill -9` has ended us. It runs as a script without
site-packages, and imports little, because it is started for every program.
"""

import _thread
import os
import select
import sys
import time

_SIGKILL, _SIGTERM = 9, 15
_LEFTOVER_SECONDS = 1.0
_UNKILLABLE_SECONDS = 5.0
_PARENT_CHECK_MILLISECONDS = 200
_POLL_SECONDS = 0.005


def guard(program: int, parent: int, lifeline: int, grace: float) -> None:
    """The end of the lifeline's input stops the program. Its status is written there when all have ended."""
    is_running, was_asked = True, False

    def stop_when_asked() -> None:
        nonlocal was_asked
        poll = select.poll()
        poll.register(lifeline, select.POLLIN)
        # A fork of the parent would keep the lifeline open after its death.
        while not poll.poll(_PARENT_CHECK_MILLISECONDS) and os.getppid() == parent:
            pass
        was_asked = True
        for number in (_SIGTERM, _SIGKILL):
            if is_running:
                os.kill(program, number)
            time.sleep(grace)

    _thread.start_new_thread(stop_when_asked, ())
    while is_running:
        ended, status = os.wait()
        is_running = ended != program
    # Such as a `tee`, which is about to write the last lines.
    _wait_for_children(0 if was_asked else _LEFTOVER_SECONDS)
    end_descendants(_LEFTOVER_SECONDS)
    os.write(lifeline, b"%d" % os.waitstatus_to_exitcode(status))


def end_descendants(grace: float) -> None:
    """In a process that adopts orphans, this reaches even those that left its session."""
    if grace and _has_children():
        _signal_descendants(_SIGTERM)
        _wait_for_children(grace)
    deadline = time.monotonic() + _UNKILLABLE_SECONDS
    while _has_children() and time.monotonic() < deadline:
        _signal_descendants(_SIGKILL)
        _wait_for_children(_POLL_SECONDS)


def _wait_for_children(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _has_children() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _has_children() -> bool:
    """Those that have ended are reaped."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _signal_descendants(number: int) -> None:
    import contextlib

    import psutil

    for descendant in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            descendant.send_signal(number)


if __name__ == "__main__":
    sys.path.append(sys.argv[5].removesuffix("psutil/__init__.py"))
    try:
        guard(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
    except BrokenPipeError:
        sys.exit()  # Nobody is left to hear the status.
