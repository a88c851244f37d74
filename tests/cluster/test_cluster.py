"""Real Dask clusters, on loopback."""

import os
import shutil
import signal
import socket
import ssl
import sys
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import dask
import psutil
import pytest
from distributed import Client, LocalCluster
from faults.processes import (
    done,
    ending,
    epochs_done,
    is_gone,
    planned,
    resuming,
    states,
    stored_bytes,
    trainers,
    until,
)

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.studies import status
from bioshift.worker import cluster_local, launch
from bioshift.worker.cluster_task import run_job
from bioshift.worker.drain import drain
from bioshift.worker.isolation import Request
from bioshift.worker.machine import Machine

LOOPBACK = "127.0.0.1"


@contextmanager
def users_cluster(**options):
    """What a user would have running. Its worker has two threads, and its own BIOSHIFT_HOME."""
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": {}}),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PYTHONHASHSEED", "1")
        with LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            **options,
        ) as cluster:
            yield cluster


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with users_cluster(env={"BIOSHIFT_HOME": tmp_path_factory.mktemp("other")}) as cluster:
        yield cluster


def listening(command):
    found = []
    for process in (command, *command.children(recursive=True)):
        with suppress(psutil.Error):
            found += [c.laddr for c in process.net_connections() if c.status == "LISTEN"]
    return found


def answer_without_credentials(address):
    """Every port is TLS that asks for a certificate, or HTTP that has nothing to give."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        build_opener(ProxyHandler({})).open(f"http://{LOOPBACK}:{address.port}/health", timeout=60)
    except HTTPError as error:
        return error.code
    except OSError:
        with (
            socket.create_connection(address, 60) as plain,
            suppress(ssl.SSLError, ConnectionError),
            context.wrap_socket(plain) as secure,
        ):
            assert secure.recv(1) == b""
        return "refused"
    return "served"


@pytest.mark.slow
def test_two_local_workers_match_one_process_though_one_is_killed(tmp_path, monkeypatch):
    settings = {"models": ("cnn-a",), "epochs": 30, "seeds": 3}
    alone = stored_bytes(done(**settings))
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "cluster"))
    study = planned(**settings)
    jobs = [job for job in study.jobs() if not job.baseline]
    with resuming(study, "--cluster", "local:2") as command:
        until(lambda: any(0 < epochs_done(job) < 20 for job in jobs))
        workers = trainers(command)
        for worker in workers:
            worker.suspend()
        ports = listening(command)
        assert {port.ip for port in ports} == {LOOPBACK}
        assert set(map(answer_without_credentials, ports)) == {"refused", 404}
        assert len(workers) == 2
        workers[0].parent().kill()
        workers[0].kill()
        workers[1].resume()
        code, answer, errors = ending(command)
    assert code == 0, errors
    assert (answer["trained"], answer["cached"]) == (3, 0)
    assert stored_bytes(study) == alone


@pytest.mark.slow
def test_ctrl_c_stops_a_local_cluster():
    study = planned(models=("types-distance",))
    with (
        status.job_lock(*study.runs),
        resuming(study, "--cluster", "local:1", start_new_session=True) as command,
    ):
        until(lambda: any(worker.num_threads() > 1 for worker in trainers(command)))
        processes = command.children(recursive=True)
        os.killpg(command.pid, signal.SIGINT)
        assert ending(command)[0] == 130
    until(lambda: all(map(is_gone, processes)))
    assert status.of_study(study).state == "interrupted"


@pytest.mark.slow
def test_a_running_scheduler_gives_the_same_results(scheduler, tmp_path, monkeypatch):
    alone = stored_bytes(done(seeds=2))
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "cluster"))
    study = planned(seeds=2)
    assert states(study, Machine(threads=1, cluster=scheduler.scheduler_address)) == 4 * ["trained"]
    assert stored_bytes(study) == alone


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["cancel", "kill"])
def test_tasks_stop_with_their_command_and_the_worker_lives(scheduler, stop):
    study = planned(models=("types-distance",))
    (nanny,) = scheduler.workers.values()
    worker, address = psutil.Process(nanny.pid), scheduler.scheduler_address
    with (
        Client(address, set_as_default=False) as client,
        status.job_lock(*study.runs),
        resuming(study, "--cluster", address) as command,
    ):

        def is_busy():
            return any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

        until(lambda: is_busy() and trainers(worker))
        launch.cancel(study) if stop == "cancel" else command.kill()
        until(lambda: not is_busy() and not trainers(worker))
    assert not is_gone(worker) and not status.is_finished(study.jobs()[0])


@pytest.mark.slow
def test_a_failures_words_do_not_pass_through_the_scheduler(scheduler, home):
    study = planned(corpora=("sample-abstracts",), models=("types-distance",))
    shutil.rmtree(home / "corpora" / "snapshots")
    with status.driving(study) as lease:
        request = Request(str(home), study.id, *study.runs, "auto", 1)
        assert run_job(request, str(lease.relative_to(home))) == ("failed", "")
    (outcome,) = drain(study, Machine(threads=1, cluster=scheduler.scheduler_address)).values()
    assert "not in this workspace" in outcome.failure


@pytest.mark.slow
def test_a_worker_that_does_not_share_the_workspace_says_so(home, tmp_path, monkeypatch):
    study = planned()
    with status.driving(study) as file:
        lease = str(file.relative_to(home))
        request = Request("/not/mounted/here", study.id, study.jobs()[0].id, "auto", 1)
        assert run_job(request, lease)[0] == "trained"  # mounted at the worker's BIOSHIFT_HOME
        monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "elsewhere"))
        assert "cannot see the workspace" in run_job(request, lease)[1]
        shutil.copytree(home, workspace.home())
        assert "but not the locks" in run_job(request, lease)[1]


@pytest.mark.slow
def test_a_tls_scheduler_needs_its_credentials_and_its_loss_is_reported():
    study = planned(models=("types-distance",))
    with users_cluster(security=True) as cluster:
        machine = Machine(threads=1, cluster=cluster.scheduler_address)
        with pytest.raises(UserError, match="needs credentials"):
            drain(study, machine)
        files = cluster.security.get_tls_config_for_role("client")
        tls = {"ca-file": files["ca_file"], "client": {"cert": files["cert"], "key": files["key"]}}
        with dask.config.set({f"distributed.comm.tls.{key}": tls[key] for key in tls}):
            assert states(study, machine) == ["trained"]
            longer = planned(models=("types-distance",), seeds=3)
            with (
                status.job_lock(longer.jobs()[-1].id),
                pytest.raises(UserError, match="scheduler was lost"),
            ):
                drain(longer, machine, lambda *_: cluster.sync(cluster.scheduler.close))


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr("bioshift.worker.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind((LOOPBACK, 0))
        with pytest.raises(UserError, match="No Dask scheduler answered"):
            drain(planned(), Machine(cluster=f"tcp://{LOOPBACK}:{unused.getsockname()[1]}"))


@pytest.mark.parametrize("cluster", ["local", "local:0", "local:-1", "local:9999", "host:8786"])
def test_a_mistyped_cluster_is_refused_before_anything_starts(cluster):
    with pytest.raises(UserError, match="local:N"):
        launch.start(planned(), Machine(cluster=cluster))


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"bioshift\[cluster\]"):
        Machine(cluster="local:2").check()
    Machine(gpus=1).check()


def test_threads_are_divided_among_local_workers(monkeypatch):
    monkeypatch.setattr(cluster_local, "CPU_COUNT", 8)
    asked = [Machine(cluster="local:3"), Machine(cluster="Local: 9"), Machine(threads=5, gpus=2)]
    assert list(map(cluster_local.threads_each, asked)) == [2, 1, 5]


@pytest.mark.slow
def test_each_local_worker_sees_one_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6,7")
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    with pytest.raises(UserError, match="shows 3 NVIDIA GPUs"):
        cluster_local.worker_environments(Machine(gpus=4))
    assert cluster_local.worker_environments(Machine("cpu", cluster="local:2")) == [{}, {}]
    with (
        cluster_local.local_cluster(Machine(gpus=2)) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.wait_for_workers(2)
        seen = client.run(os.getenv, "CUDA_VISIBLE_DEVICES")
    assert sorted(seen.values()) == ["4", "6"]
