"""Parse a job's pieces on a Dask cluster.

Only this process reads and writes files. So workers need no shared disk, and one that dies loses nothing
but pieces, which the scheduler gives to another.
"""

import asyncio
import pickle
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import dask
from distributed import Client, KilledWorker, WorkerPlugin, get_worker, rpc
from distributed.versions import VersionMismatchWarning

from mbsp.errors import MbspError
from mbsp.jobs.pieces import Parcel
from mbsp.support.parallel import ordered_results

PIECES_A_THREAD = 3  # in flight, so that a worker has its next piece at hand
CONNECT_SECONDS = 10

Work = Callable[[Parcel], Any]


class _Model(WorkerPlugin):
    """The scheduler hands this to every worker, also to those that join later."""

    def __init__(self, work: Work) -> None:
        self.pickled, self.version = pickle.dumps(work), version("mbsp")

    def setup(self, worker: Any) -> None:
        if version("mbsp") != self.version:
            raise MbspError(
                f"{worker.address} has mbsp {version('mbsp')}, and this job needs {self.version}."
            )
        self.work: Work = pickle.loads(self.pickled)


def parse_piece(model: str, piece: bytes) -> Any:
    """What a worker runs."""
    plugin: Any = get_worker().plugins[model]
    work: Work = plugin.work
    return work(pickle.loads(piece))


def results(
    address: str, work: Work, pieces: Iterable[Parcel], warn: Callable[[str], None]
) -> Generator[Any, None, None]:
    """The pieces' results, in order."""
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}),
        _connect(address) as client,
    ):
        model = f"mbsp-{uuid.uuid4().hex}"
        try:
            if not client.nthreads():
                warn(f"{address}: waiting for a worker.")
                client.wait_for_workers(1)
            versions: Any = client.get_versions()
            _check_versions(address, versions["workers"])
            client.register_plugin(_Model(work), name=model)
            yield from ordered_results(
                partial(client.get_executor(pure=False).submit, parse_piece, model),
                map(pickle.dumps, pieces),  # Dask would search anything but bytes for tasks.
                lambda: PIECES_A_THREAD * sum(client.nthreads().values()),
            )
        except ImportError as error:
            raise MbspError(f"{address}: {error}. Install mbsp on the scheduler and every worker.") from None
        except KilledWorker:
            raise MbspError(
                f"{address}: several workers died on the same piece. Give them more memory."
            ) from None
        except (CancelledError, OSError):
            raise MbspError(f"{address}: the connection to the scheduler was lost.") from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(model)


def _connect(address: str) -> Client:
    async def scheduler_versions() -> Any:
        async with rpc(address, timeout=CONNECT_SECONDS) as scheduler:
            return await scheduler.versions()

    try:
        # A client of another version fails half-way through connecting, and then cannot be closed.
        _check_versions(address, {"the scheduler": asyncio.run(scheduler_versions())})
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MbspError(f"{address}: cannot reach a Dask scheduler here ({error}).") from None


def _check_versions(address: str, machines: Mapping[str, Any]) -> None:
    """Dask works only among equal versions of itself, and fails in obscure ways otherwise."""
    for name, machine in machines.items():
        if (theirs := machine["packages"]["distributed"]) != version("distributed"):
            raise MbspError(
                f"{address}: {name} has Dask {theirs}, and this machine has {version('distributed')}. "
                "Install the same version everywhere."
            )
