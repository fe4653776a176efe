"""`ui` and `demo`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from paretoscope.app.entrance import LOOPBACK
from paretoscope.app.serving import serve
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.errors import UserError

Port = Annotated[int | None, Option(min=1, max=65535, help="[default: the first free from 8501]")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]

commands = typer.Typer()


@commands.command()
def ui(
    port: Port = None,
    no_browser: NoBrowser = False,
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
    if bool(certificate) != bool(key):
        raise UserError("TLS needs both --certificate and --key.")
    serve(port, not no_browser, as_json, host, (certificate, key) if certificate and key else None)


@commands.command()
def demo(
    medmnist: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="A folder with MedMNIST's npz files."),
    ] = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    as_json: JsonFlag = False,
) -> None:
    """Open the Present view on three one-minute searches, which are kept for the next time."""
    from paretoscope.engine.search.demo import prepare

    serve(port, not no_browser, as_json, first_page=lambda: f"present?run={prepare(medmnist)}")
