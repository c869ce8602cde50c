"""Runs the host's compiler and logs a failure, which may come from something that the emulator lacks."""

import os
import re
import subprocess
import sys
from pathlib import Path

from .reporting import log_failure


def main(command: list[str]) -> int:
    # If the compiler is ccache's link, it looks for the next g++ on PATH, which must not be this one.
    own_folder = str(Path(__file__).resolve().parents[1] / "host_compiler")
    folders = (folder for folder in os.get_exec_path() if os.path.realpath(folder) != own_folder)
    variables = os.environ | {"PATH": os.pathsep.join(folders)}
    # make passes its job server as open files.
    done = subprocess.run(command, env=variables, stderr=subprocess.PIPE, close_fds=False, check=False)
    sys.stderr.buffer.write(done.stderr)
    if done.returncode:
        without_colours = re.sub(r"\x1b\[[\d;]*[mK]", "", done.stderr.decode(errors="replace"))
        log_failure(re.sub("[\u2018\u2019]", "'", without_colours))
    return done.returncode if done.returncode >= 0 else 128 - done.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
