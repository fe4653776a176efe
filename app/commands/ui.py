"""`ui`."""

import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from paretoscope.app import terminal
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.errors import UserError

ADDRESS = "127.0.0.1"
PORTS = range(8501, 8601)

commands = typer.Typer()


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((ADDRESS, port)):
        return True
    return False


def _announce(port: int, browser: bool, as_json: bool) -> None:
    while True:
        with suppress(OSError), socket.create_connection((ADDRESS, port)):
            break
        time.sleep(0.05)
    url = f"http://{ADDRESS}:{port}"
    if as_json:
        terminal.emit({"url": url})
    else:
        terminal.say(f"Paretoscope is at {url}")
        terminal.aside("Ctrl-C closes the dashboard. Searches go on without it.")
    sys.stdout.flush()
    if browser:
        webbrowser.open(url)


@commands.command()
def ui(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="[default: the first free from 8501]")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Open the dashboard."""
    from streamlit.web import cli

    free = next(filter(_is_free, PORTS if port is None else [port]), None)
    if free is None:
        raise UserError(f"The port {port or PORTS[0]} is not free. Choose another with --port.")
    threading.Thread(target=_announce, args=(free, not no_browser, as_json), daemon=True).start()
    script = Path(__file__).parent.parent / "main.py"
    flags = (f"--server.address={ADDRESS}", f"--server.port={free}")
    cli.main(["run", str(script), *flags, "--logger.hideWelcomeMessage=true"])
