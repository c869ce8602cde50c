"""A real sshd on loopback, with keys of its own."""

import contextlib
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@dataclass
class Host:
    address: str
    home: Path
    known_hosts: Path
    variables: dict
    """For the caller."""

    def set_up(self, **variables):
        """As the user of a server would, for a shell that is no login shell."""
        inherited = ("ORCHESTRATE_CACHE_DIR", "ORCHESTRATE_TOOLS_DIR", "TORCH_NPU_INCLUDE_DIR")
        variables = {name: os.environ.get(name) for name in inherited} | variables
        path = variables.get("PATH", os.environ["PATH"])
        variables["PATH"] = path and f"{Path(sys.executable).parent}:{path}"
        lines = [f"export {name}={shlex.quote(str(value))}\n" for name, value in variables.items() if value]
        settings = self.home / ".config/npu-orchestrator/remote.sh"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("echo 'Welcome to the server'\n[ $# = 0 ] || exit\n" + "".join(lines))


@contextlib.contextmanager
def running_sshd(folder):
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "home").mkdir()
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        f"PidFile none\nStrictModes no\nPasswordAuthentication no\nSetEnv HOME={folder}/home\n"
    )
    (folder / "ssh_config").write_text(
        f"Host card\n  HostName 127.0.0.1\n  Port {port}\n"
        f"Host behind\n  HostName 127.0.0.1\n  Port {port}\n  ProxyJump card\n"
        "Host 127.0.0.1\n  RemoteCommand tmux attach\n"
        f"Host *\n  IdentityFile {folder}/user\n  IdentitiesOnly yes\n  IdentityAgent none\n  BatchMode yes\n"
        f"  UserKnownHostsFile {folder}/known_hosts\n  GlobalKnownHostsFile /dev/null\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with subprocess.Popen([SSHD, "-D", "-e", "-f", folder / "sshd_config"], stderr=subprocess.PIPE) as sshd:
        try:
            assert any(b"Server listening" in line for line in sshd.stderr)
            variables = {"ORCHESTRATE_SSH": f"ssh -F {folder}/ssh_config"}
            host = Host(
                f"{getpass.getuser()}@127.0.0.1:{port}", folder / "home", folder / "known_hosts", variables
            )
            host.set_up()
            yield host
        finally:
            sshd.terminate()
