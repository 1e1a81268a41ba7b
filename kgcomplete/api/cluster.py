"""Sending joblib's work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from kgcomplete.model.errors import RemoteError, RequestError

_PATIENCE = 10  # Seconds, for the scheduler to answer and again for a worker to join.
# A job holds its part of the graph, so that the scheduler can give it to another worker if one dies.
_JOBS_CARRY_DATA = {"distributed.admin.large-graph-warning-threshold": "100GB"}


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise RequestError("A cluster needs Dask. Run: pip install 'kgcomplete[cluster]'") from None
    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise RemoteError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise RemoteError(f"The Dask scheduler at {address} has no workers.") from None
        try:
            with joblib.parallel_config(backend="dask"), dask.config.set(_JOBS_CARRY_DATA):
                yield
        except KilledWorker:
            raise RemoteError("The cluster's workers keep dying on the same job. Give them more memory.") from None
