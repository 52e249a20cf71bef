"""Two replicas on a Ray of their own, on loopback, until it is told to stop."""

import signal
import sys

import ray
from ray import serve

from vaak.server.cluster import build


def keep_replicas_on_loopback():
    """Each opens a gRPC port on every interface, and Ray has no setting for it."""
    from ray.serve._private import replica

    add_port = replica.add_port_to_grpc_server
    replica.add_port_to_grpc_server = lambda server, _: add_port(server, "127.0.0.1:0")


port, folder = sys.argv[1:]
ray.init(
    address="local",
    num_cpus=4,
    include_dashboard=False,
    object_store_memory=100 << 20,
    _temp_dir=folder,
    runtime_env={"worker_process_setup_hook": keep_replicas_on_loopback},
)
serve.start(http_options={"host": "127.0.0.1", "port": int(port)})
serve.run(build({"min_replicas": "2", "max_replicas": "2", "gpus": "0"}))
print(f"Ready at http://127.0.0.1:{port}", flush=True)
signal.pause()
