"""Spread a study's jobs over a Dask cluster whose workers share the workspace."""

import logging
import queue
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import Any

from distributed import Client, Future, KilledWorker, Security
from distributed.utils import silence_logging_cmgr

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.studies import status
from bioshift.studies.status import Outcome
from bioshift.studies.study import StudyPlan
from bioshift.worker import cluster_local
from bioshift.worker.cluster_task import run_job
from bioshift.worker.isolation import Request
from bioshift.worker.machine import Machine
from bioshift.worker.process import POLL_SECONDS

CONNECT_SECONDS = 4  # within the time that Cancel may take
PATIENCE_SECONDS = 10
LOST_WORKERS = (
    "Every worker that took this run was lost. Give the workers more memory or a longer time "
    "limit, then resume the study."
)


def outcomes(
    study: StudyPlan, requests: list[Request], machine: Machine, check: Callable[[], None]
) -> Iterator[tuple[str, Outcome]]:
    """Each job's id and outcome, as they end. Dask gives a lost worker's job to another."""
    with ExitStack() as stack:
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))  # we give the cause ourselves
        if machine.local_workers:
            cluster = stack.enter_context(cluster_local.local_cluster(machine))
            client = stack.enter_context(Client(cluster, set_as_default=False))
            threads = cluster_local.threads_each(machine)
            requests = [request._replace(threads=threads) for request in requests]
        else:
            client = stack.enter_context(_connect((machine.cluster or "").strip()))
        # Entered last, so that tasks see it released, and stop, before their workers are closed.
        lease = stack.enter_context(status.driving(study)).relative_to(workspace.home())
        futures = client.map(run_job, requests, lease=lease.as_posix(), pure=False)
        jobs = {future.key: request.job for future, request in zip(futures, requests, strict=True)}
        for future in _as_they_end(client, futures, check):
            yield jobs[future.key], _outcome(future, jobs[future.key])


def _connect(address: str) -> Client:
    """Credentials for `tls://` come from Dask's own configuration."""
    security = Security()
    files = security.get_tls_config_for_role("client")
    if address.startswith("tls") and not (files["ca_file"] and files["cert"]):
        raise UserError(
            f"{address} needs credentials. Name their files in DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
            ", DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
        )
    try:
        return Client(
            address.rstrip("/"), timeout=CONNECT_SECONDS, security=security, set_as_default=False
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answered at {address} ({error}). Check that it is running, "
            "whether it uses tcp:// or tls://, and your credentials."
        ) from error


def _as_they_end(
    client: Client, futures: list[Future[Any]], check: Callable[[], None]
) -> Iterator[Future[Any]]:
    ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    left, notice_at = len(futures), time.monotonic() + PATIENCE_SECONDS
    while left:
        check()
        try:
            yield ended.get(timeout=POLL_SECONDS)
            left -= 1
        except queue.Empty:
            if time.monotonic() > notice_at:
                notice_at = float("inf")
                if client.status == "running" and not client.nthreads():
                    print("The scheduler has no workers yet. Waiting for them.", file=sys.stderr)


def _outcome(future: Future[Any], job_id: str) -> Outcome:
    try:
        outcome = Outcome(*future.result())
    except KilledWorker:
        return Outcome("lost", LOST_WORKERS)
    except CancelledError as error:
        raise UserError(
            "The connection to the Dask scheduler was lost. Start it again, then resume the study."
        ) from error
    except Exception as error:
        raise UserError(
            f"The cluster could not run bioshift ({type(error).__name__}: {error}). Install the "
            "same release, with the same Python and Dask, for the scheduler and every worker."
        ) from error
    if outcome.state != "failed":
        return outcome
    noted = status.read_progress(job_id)
    return Outcome("failed", (noted and noted.failure) or "It left no note. Resume the study.")
