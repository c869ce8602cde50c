"""The parent of each program that we start. It ends whatever the program leaves behind.

It is a process of its own, so it does that even after `kill -9` has ended us. It runs as a script without
site-packages, and imports little, because it is started for every program.
"""

import _thread
import os
import sys
import time

_SIGKILL, _SIGTERM = 9, 15
_LEFTOVER_SECONDS = 1.0
_UNKILLABLE_SECONDS = 5.0
_POLL_SECONDS = 0.005


def guard(program: int, lifeline: int, grace: float) -> None:
    """The end of the lifeline's input stops the program. Its status is written there when all have ended."""
    is_running = True

    def stop_when_asked() -> None:
        os.read(lifeline, 1)
        for number in (_SIGTERM, _SIGKILL):
            if is_running:
                os.kill(program, number)
            time.sleep(grace)

    _thread.start_new_thread(stop_when_asked, ())
    while is_running:
        ended, status = os.wait()
        is_running = ended != program
    end_descendants(_LEFTOVER_SECONDS)
    os.write(lifeline, b"%d" % os.waitstatus_to_exitcode(status))


def end_descendants(grace: float) -> None:
    """In a process that adopts orphans, this reaches even those that left its session."""
    if not _has_children():
        return
    _signal_descendants(_SIGTERM if grace else _SIGKILL)
    start = time.monotonic()
    while _has_children() and (waited := time.monotonic() - start) < grace + _UNKILLABLE_SECONDS:
        if waited >= grace:
            _signal_descendants(_SIGKILL)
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
    sys.path.append(sys.argv[4])  # Where psutil is.
    try:
        guard(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
    except BrokenPipeError:
        sys.exit()  # Nobody is left to hear the status.
