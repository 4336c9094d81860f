"""`mbsp serve`: a JSON API and a page."""

import socket

import click

from mbsp.cli._model import ModelChoice, model_options
from mbsp.errors import SettingsError
from mbsp.pipeline import load
from mbsp.support.extras import require


@click.command()
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000,
    help="0 takes any free port. [default: 8000]",
)  # fmt: skip
@model_options
@click.option("--extractor", metavar="PATH", help="A model from `mbsp extract train`, for /extract.")
@click.option(
    "--threads",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="Long texts parsed at once.  [default: all cores]",
)
@click.option(
    "--max-body", metavar="MB", type=click.FloatRange(0.001, 1000), help="The largest request. [default: 2]"
)
@click.option(
    "--allow-host", "hosts", metavar="NAME", multiple=True, help="Answer to this name, as for a proxy."
)
def command(
    host: str,
    port: int,
    model: ModelChoice,
    extractor: str | None,
    threads: int | None,
    max_body: float | None,
    hosts: tuple[str, ...],
) -> None:
    """Serve a JSON API, and a page that shows the facts of a text and explains them.

    There are no passwords, so anyone who can reach the address can use it.
    """
    require("fastapi", "server")
    uvicorn = require("uvicorn", "server")
    from mbsp.server.app import MAX_BYTES, create_app
    from mbsp.server.connection import MOST_CONNECTIONS, Connection
    from mbsp.server.guard import is_loopback

    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        app = create_app(
            model.load(for_much_text=True),
            None if extractor is None else load(extractor),
            threads=threads,
            hosts=(*hosts, host) if hosts or is_loopback(address) else None,
            max_bytes=MAX_BYTES if max_body is None else round(max_body * 1e6),
        )
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            log_level="warning",
            access_log=False,
            limit_concurrency=MOST_CONNECTIONS + 2,  # It refuses at this number, counting the newcomer.
        )
        click.echo(f"Serving on http://{f'[{address}]' if ':' in address else address}:{port}/", err=True)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host:
        raise SettingsError("--host is empty. For every address of this machine, give 0.0.0.0.")
    try:
        # On Windows this leaves out SO_REUSEADDR, which there would let two servers share a port.
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise SettingsError(
            f"cannot listen on {host}:{port}: {cause}. Try another --port or --host."
        ) from None
    # asyncio sets this only on sockets of its own, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
