"""A Dask cluster on this machine, for the tests of jobs."""

import itertools
import os
import signal
from contextlib import contextmanager

from mbsp.jobs.folder import FolderOutput


@contextmanager
def cluster_that_loses_a_worker(monkeypatch, after_pieces):
    import dask
    from distributed import Client, LocalCluster

    deliver, delivered = FolderOutput.deliver, itertools.count()

    def deliver_and_kill(output, result):
        if next(delivered) == after_pieces:
            os.kill(victim, signal.SIGKILL)
        deliver(output, result)

    monkeypatch.setattr(FolderOutput, "deliver", deliver_and_kill)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "4s"}),  # how long a dead worker is tried
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        yield cluster
        assert victim not in client.run(os.getpid).values()
