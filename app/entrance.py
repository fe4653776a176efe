"""Where this process serves the dashboard, and the token that lets its owner in."""

import os
import re
import secrets
from dataclasses import dataclass, field
from functools import cache

from paretoscope.engine.errors import UserError

LOOPBACK = "127.0.0.1"


def _token() -> str:
    token = os.environ.get("PARETOSCOPE_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
        raise UserError("PARETOSCOPE_TOKEN must be 16 or more letters, digits, dashes or `_`.")
    return token


@dataclass
class Entrance:
    token: str = field(default_factory=_token)
    host: str = LOOPBACK
    """As it stands in an address."""
    announced: bool = False
    """Whether `paretoscope ui` sees to printing the address."""

    def address(self, port: int, secure: bool, page: str = "") -> str:
        query = f"{'&' if '?' in page else '?'}token={self.token}"
        return f"http{'s' * secure}://{self.host}:{port}/{page}{query}"


@cache
def entrance() -> Entrance:
    return Entrance()
