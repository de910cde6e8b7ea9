"""A Ray cluster for as long as its input is open. Start it only in a network namespace of its own."""

import select
import socket
import sys

import ray
from ray.cluster_utils import Cluster

assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
cluster = Cluster()
try:
    cluster.add_node(num_cpus=1, include_dashboard=False)
    # Ray counts cards without looking for them.
    cluster.add_node(num_cpus=1, num_gpus=1)
    ray.init(cluster.address, log_to_driver=False, logging_level="ERROR")
    print(cluster.address, flush=True)
    least = 1.0
    while not select.select([sys.stdin], [], [], 0.2)[0]:
        least = min(least, ray.available_resources().get("GPU", 0))
    print(1 - least, flush=True)
finally:
    ray.shutdown()
    cluster.shutdown()
