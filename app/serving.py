"""Starting the dashboard's server, and sending the user to it."""

import html
import ipaddress
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from paretoscope.app import terminal
from paretoscope.app.entrance import LOOPBACK, entrance
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home

PORTS = range(8501, 8601)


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


def serve(
    port: int | None,
    browser: bool,
    as_json: bool,
    host: str = LOOPBACK,
    tls: tuple[Path, Path] | None = None,
    first_page: Callable[[], str] = lambda: "",
) -> None:
    """Until Ctrl-C. `tls` is a certificate and its key. Once a port is sure, `first_page` gives
    the rest of the address, such as `present?run=1`."""
    home()  # one that cannot be used is refused now, and not on every page
    address = _bound(host)
    if not (address.is_loopback or tls):
        terminal.aside("Warning: without --certificate, images cross the network unencrypted.")
    wanted = PORTS if port is None else [port]
    free = next((each for each in wanted if _is_free(str(address), each)), None)
    if free is None:
        raise UserError(f"The port {port or PORTS[0]} is not free. Choose another with --port.")
    entrance().host, entrance().announced = host.lower(), True
    url = entrance().address(free, bool(tls), first_page())
    told = ((str(address), free), url, browser, as_json)
    threading.Thread(target=_announce, args=told, daemon=True).start()
    flags = [f"--server.address={address}", f"--server.port={free}"]
    flags += [f"--server.sslCertFile={tls[0]}", f"--server.sslKeyFile={tls[1]}"] if tls else []

    from streamlit.web import cli

    cli.main(["run", str(Path(__file__).with_name("main.py")), *flags])
