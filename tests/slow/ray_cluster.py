"""Two replicas on a Ray of their own, on loopback, until it is told to stop."""

import signal
import sys

import ray
from ray import serve

from vaak.server.cluster import build

port, folder = sys.argv[1:]
ray.init(
    address="local",
    num_cpus=4,
    include_dashboard=False,
    object_store_memory=100 << 20,
    _temp_dir=folder,
)
serve.start(http_options={"host": "127.0.0.1", "port": int(port)})
serve.run(build({"min_replicas": "2", "max_replicas": "2", "gpus": "0"}))
print(f"Ready at http://127.0.0.1:{port}", flush=True)
signal.pause()
