"""A Dask cluster on this machine: loopback only, with TLS and temporary credentials."""

import logging
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from dask.system import CPU_COUNT
from distributed import LocalCluster

from bioshift.errors import UserError
from bioshift.worker.machine import Machine

LOOPBACK = "127.0.0.1"
SETTINGS = {
    # Dask always opens HTTP ports, which ask for no credentials. With no routes they serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.worker-saturation": 1.0,  # no run waits behind another on a busy worker
    "distributed.nanny.pre-spawn-environ": {},  # these would leak into this process
    "distributed.worker.profile.enabled": False,
}


def threads_each(machine: Machine) -> int:
    return machine.threads or max(1, CPU_COUNT // machine.local_workers)


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name them."""
    if (named := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in named.replace(" ", "").split(",") if name not in ("", "-1")]
    if not (tool := shutil.which("nvidia-smi")):
        return []
    listed = subprocess.run([tool, "-L"], capture_output=True, text=True).stdout.splitlines()
    return [str(number) for number in range(sum(line.startswith("GPU") for line in listed))]


def worker_environments(machine: Machine) -> list[dict[str, str]]:
    """One GPU a worker. With `local:N` and fewer GPUs than workers, they take turns."""
    gpus = visible_gpus() if machine.device in ("auto", "cuda") else []
    if machine.gpus and machine.gpus > len(gpus):
        raise UserError(
            f"--gpus asks for {machine.gpus}, but this machine shows {len(gpus) or 'no'} NVIDIA "
            f"GPU{'' if len(gpus) == 1 else 's'}. For workers on the CPU, use --cluster local:N."
        )
    return [
        {"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} if gpus else {}
        for number in range(machine.local_workers)
    ]


@contextmanager
def local_cluster(machine: Machine) -> Iterator[LocalCluster]:
    environments = worker_environments(machine)
    with (
        dask.config.set(SETTINGS),
        LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            processes=True,
            host=LOOPBACK,
            security=True,
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            preload="bioshift.worker.cluster_task",
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        usual = cluster.new_spec
        for number, environment in enumerate(environments):
            options = usual["options"] | {"env": environment, "dashboard": False}
            cluster.worker_spec[number] = usual | {"options": options}
        cluster.scale(len(environments))
        yield cluster
