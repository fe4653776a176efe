"""Reaching a Dask cluster. Free of torch, so that a wrong address is refused at once."""

from typing import TYPE_CHECKING

from paretoscope.engine.errors import UserError

if TYPE_CHECKING:
    from distributed import Client

TIMEOUT = 8


def connect(address: str) -> "Client":
    """Certificates for a `tls://` address come from Dask's own configuration."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError(
            'A cluster needs Dask. In Paretoscope\'s folder, run: pip install ".[cluster]"'
        ) from error
    try:
        return Client(address, timeout=TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://10.0.0.5:8786."
        ) from error
