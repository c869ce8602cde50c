"""A script that runs a command under msprof, whose own exit status says nothing of the command's.

It is given a file with the command's words, and replaces them by its return code.
"""

import json
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    file = Path(sys.argv[1])
    returncode = subprocess.call(json.loads(file.read_text(encoding="utf-8")))
    file.write_text(json.dumps(returncode), encoding="utf-8")
