"""Real Ray nodes on loopback, in a network namespace that has nothing else where the system allows one.

As a script, it is the cluster: it starts a node for each argument, and kills the last on each line of stdin.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from orchestrator.executors.ray_cluster import private_variables


@cache
def isolated():
    """Words to put before a command."""
    words = ["unshare", "-rn", "sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"]
    return words if subprocess.run([*words, "true"], capture_output=True).returncode == 0 else []


@dataclass
class Cluster:
    process: subprocess.Popen
    address: str
    variables: dict

    @property
    def inside(self):
        """Words to put before a command."""
        words = ["nsenter", "-t", str(self.process.pid), "--user", "--net", "--preserve-credentials"]
        return words if isolated() else []

    def kill_the_last_node(self):
        print(file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "killed\n"


@contextlib.contextmanager
def running_cluster(*resources, **variables):
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        private = private_variables(Path(home))
        env = {name: str(value) for name, value in (os.environ | variables | private).items() if value}
        command = [*isolated(), sys.executable, __file__, *map(json.dumps, resources)]
        with subprocess.Popen(
            command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            address = next(line for line in process.stdout if line.startswith("127.0.0.1:")).strip()
            yield Cluster(process, address, private)


if __name__ == "__main__":
    from ray import cluster_utils

    cluster, nodes = cluster_utils.Cluster(), []
    try:
        for number, text in enumerate(sys.argv[1:]):
            os.environ["NODE_NUMBER"] = str(number)
            own = json.loads(text)
            head = {"include_dashboard": False} if number == 0 else {}
            node = cluster.add_node(
                num_cpus=own.pop("CPU", 1), resources=own, object_store_memory=100 << 20, **head
            )
            nodes.append(node)
        print(cluster.address, flush=True)
        for _ in sys.stdin:
            cluster.remove_node(nodes.pop(), allow_graceful=False)
            print("killed", flush=True)
    finally:
        cluster.shutdown()
