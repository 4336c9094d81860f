"""Parse a job's pieces on a Dask cluster.

Only this process reads and writes files. So workers need no shared disk, and one that dies loses nothing
but pieces, which the scheduler gives to another. What a piece of a long text hands on to the next lies
in a variable on the scheduler, until that next piece's result is here.
"""

import asyncio
import pickle
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import dask
from distributed import Client, KilledWorker, Variable, WorkerPlugin, get_client, get_worker, rpc, secede
from distributed.versions import VersionMismatchWarning

from mbsp.data.relay import Handover, Relay
from mbsp.errors import MbspError
from mbsp.jobs.pieces import Parcel
from mbsp.support.parallel import ordered_results

PIECES_A_THREAD = 3  # in flight, so that a worker has its next piece at hand
CONNECT_SECONDS = 10
WAIT_SECONDS = 2  # between looks at whether a job still runs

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


class _SharedHandover(Handover):
    """The place between two pieces that may be on different workers."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return _SharedHandover, (self.name,)

    def put(self, stage: str, memory: bytes) -> None:
        super().put(stage, memory)
        Variable(f"{self.name}-{stage}", get_client()).set(memory)

    def get(self, stage: str) -> bytes:
        worker, variable = get_worker(), Variable(f"{self.name}-{stage}", get_client())
        task = worker.state.tasks[worker.get_current_task()]
        if task.state == "executing":
            secede()  # The piece before may be waiting for this very thread, if its own worker has died.
        while task.state in ("executing", "long-running", "resumed"):
            with suppress(TimeoutError):
                return bytes(variable.get(WAIT_SECONDS))
        raise CancelledError


def parse_piece(model: str, piece: bytes) -> tuple[Any, list[str]]:
    """What a worker runs. Beside the result are the variables that it has set."""
    plugin: Any = get_worker().plugins[model]
    work: Work = plugin.work
    parcel: Parcel = pickle.loads(piece)
    after: Any = parcel.relay and parcel.relay.after
    return work(parcel), [f"{after.name}-{stage}" for stage in after.memories] if after else []


def _pickled(model: str, parcels: Iterable[Parcel]) -> Iterator[bytes]:
    """Dask would search anything but bytes for tasks."""
    after = None
    for number, parcel in enumerate(parcels):
        if parcel.piece and (relay := parcel.relay):
            before = _SharedHandover(f"{model}-{number - 1}") if relay.before is after else relay.before
            after = relay.after
            parcel.piece.batch.relay = Relay(before, _SharedHandover(f"{model}-{number}"))
        yield pickle.dumps(parcel)


def results(
    address: str, work: Work, pieces: Iterable[Parcel], warn: Callable[[str], None]
) -> Generator[Any, None, None]:
    """The pieces' results, in order."""
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}),
        _connect(address) as client,
    ):
        model = f"mbsp-{uuid.uuid4().hex}"
        variables: list[str] = []
        try:
            if not client.nthreads():
                warn(f"{address}: waiting for a worker.")
                client.wait_for_workers(1)
            versions: Any = client.get_versions()
            _check_versions(address, versions["workers"])
            client.register_plugin(_Model(work), name=model)
            for result, written in ordered_results(
                partial(client.get_executor(pure=False).submit, parse_piece, model),
                _pickled(model, pieces),
                lambda: PIECES_A_THREAD * sum(client.nthreads().values()),
            ):
                _delete(client, variables)
                variables = written
                yield result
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
                    _delete(client, variables)
                    client.unregister_worker_plugin(model)


def _delete(client: Client, variables: Iterable[str]) -> None:
    for name in variables:
        Variable(name, client).delete()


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
