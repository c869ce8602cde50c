"""Joining a Ray cluster, or starting a private one."""

import contextlib
import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.system.machine import default_jobs

PRIVATE = "local"
_JOINING = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray would otherwise look for a cluster that is not there for many minutes.
    "RAY_NUM_REDIS_GET_RETRIES": "2",
    "RAY_py_gcs_connect_timeout_s": "3",
    "RAY_gcs_server_request_timeout_seconds": "10",
}


def private_variables(home: Path) -> dict[str, str]:
    """With these, a Ray that is started listens on loopback only and contacts nothing else."""
    # Without this file Ray asks the clouds' metadata addresses, even with usage reporting off.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n", encoding="utf-8")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_TMPDIR": str(home),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:0",
        # Loopback is open to the machine's other users.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


@contextlib.contextmanager
def variables_for(address: str) -> Iterator[dict[str, str]]:
    """What the driver needs in its environment before it imports Ray."""
    if address != PRIVATE:
        yield {name: value for name, value in _JOINING.items() if name not in os.environ}
        return
    # Short, because it holds sockets.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        yield private_variables(Path(home))


@contextlib.contextmanager
def joined(address: str, cores: int | None) -> Iterator[None]:
    import ray

    own = {"num_cpus": cores or default_jobs(), "include_dashboard": False} if address == PRIVATE else {}
    with contextlib.ExitStack() as stack:
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
        except Exception as error:
            attempt = "start Ray" if address == PRIVATE else f"join the Ray cluster at {address}"
            said = str(error).strip().partition("\n")[0]
            raise InfraError(
                f"Cannot {attempt}: {said}",
                "Check the address with `ray status`, and that both sides have the same Ray and Python.",
            ) from error
        yield
