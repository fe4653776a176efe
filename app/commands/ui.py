"""`ui`."""

import html
import ipaddress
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
from paretoscope.app.entrance import LOOPBACK, entrance
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home

PORTS = range(8501, 8601)

commands = typer.Typer()


def _bound(host: str) -> ipaddress.IPv4Address:
    try:
        address = ipaddress.IPv4Address(socket.gethostbyname(host))
        if not address.is_unspecified:
            socket.create_server((str(address), 0)).close()
            return address
    except (OSError, UnicodeError):
        pass
    raise UserError(
        f"Cannot serve as {host}. Give the name or address at which others find this computer."
    )


def _is_free(address: str, port: int) -> bool:
    with suppress(OSError), socket.create_server((address, port)):
        return True
    return False


def _announce(place: tuple[str, int], url: str, browser: bool, as_json: bool) -> None:
    while True:
        with suppress(OSError), socket.create_connection(place):
            break
        time.sleep(0.05)
    if as_json:
        terminal.emit({"url": url})
    else:
        terminal.say(f"Paretoscope is at {url}")
        terminal.aside("Whoever has that address can see your images and run searches as you.")
        terminal.aside("Ctrl-C closes the dashboard. Searches go on without it.")
    sys.stdout.flush()
    if browser:
        # Through a private file: any user can read the command line that starts a browser.
        page, link = home() / f"open-{place[1]}.html", html.escape(url)
        page.write_text(f'<meta http-equiv="refresh" content="0;url={link}">', encoding="utf-8")
        webbrowser.open(page.as_uri())
        terminal.aside("If no page opens, paste the address into your browser.")


@commands.command()
def ui(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="[default: the first free from 8501]")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    host: Annotated[
        str, Option(help="This computer's name or address, to serve other computers.")
    ] = LOOPBACK,
    certificate: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="For TLS, with --key.")
    ] = None,
    key: Annotated[Path | None, Option(exists=True, dir_okay=False, help="Its PEM key.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Open the dashboard."""
    from streamlit.web import cli

    home()  # one that cannot be used is refused now, and not on every page
    if bool(certificate) != bool(key):
        raise UserError("TLS needs both --certificate and --key.")
    address = _bound(host)
    if not (address.is_loopback or certificate):
        terminal.aside("Warning: without --certificate, images cross the network unencrypted.")
    wanted = PORTS if port is None else [port]
    free = next((each for each in wanted if _is_free(str(address), each)), None)
    if free is None:
        raise UserError(f"The port {port or PORTS[0]} is not free. Choose another with --port.")
    entrance().host, entrance().announced = host.lower(), True
    told = ((str(address), free), entrance().address(free, bool(key)), not no_browser, as_json)
    threading.Thread(target=_announce, args=told, daemon=True).start()
    flags = [f"--server.address={address}", f"--server.port={free}"]
    flags += [f"--server.sslCertFile={certificate}", f"--server.sslKeyFile={key}"] * bool(key)
    cli.main(["run", str(Path(__file__).parent.parent / "main.py"), *flags])
