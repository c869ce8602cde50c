"""Joining a Ray cluster, or starting a private one."""

import contextlib
import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from orchestrator.errors import InfraError, UsageError
from orchestrator.machine import default_jobs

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
def joined(address: str, cores: int | None) -> Iterator[dict[str, str | None]]:
    """Yields what jobs must set back in their environment. A program that has joined already stays so."""
    if sys.modules.get("ray") and sys.modules["ray"].is_initialized():
        if address == PRIVATE:
            raise UsageError("This program has joined a Ray cluster already.", "Give ray='auto' to use it.")
        yield {}
        return
    with contextlib.ExitStack() as stack:
        variables = {name: value for name, value in _JOINING.items() if name not in os.environ}
        if address == PRIVATE:
            # Short, because it holds sockets.
            home = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
            variables = private_variables(Path(home))
        before = stack.enter_context(_environment_with(variables))
        _init(address, cores, stack)
        yield before if address == PRIVATE else {}


def _init(address: str, cores: int | None, stack: contextlib.ExitStack) -> None:
    try:
        import ray
    except ImportError as error:
        raise InfraError(
            "Ray is not installed.", "Run `pip install ray`, which is the extra `ray`."
        ) from error
    own = {}
    if address == PRIVATE:
        # Ray reads that variable as it is imported, which the program that calls us may have done.
        constants = sys.modules["ray._private.ray_constants"]
        stack.callback(setattr, constants, "ENABLE_RAY_CLUSTER", constants.ENABLE_RAY_CLUSTER)
        vars(constants)["ENABLE_RAY_CLUSTER"] = False
        own = {"num_cpus": cores or default_jobs(), "include_dashboard": False}
    stack.callback(ray.shutdown)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
    except Exception as error:
        said = str(error).strip().partition("\n")[0]
        raise InfraError(
            f"Cannot {'start Ray' if address == PRIVATE else f'join the Ray cluster at {address}'}: {said}",
            "Check the address with `ray status`, and that both sides have the same Ray and Python.",
        ) from error


@contextlib.contextmanager
def _environment_with(variables: Mapping[str, str]) -> Iterator[dict[str, str | None]]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield before
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
