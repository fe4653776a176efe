"""Keeps other users and web sites out of the dashboard, and its pages off other sites."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from paretoscope.app.entrance import Entrance

_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?", re.ASCII)
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

# Plotly's WebGL code compiles functions at run time, and Streamlit loads components as blobs.
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'self' data: blob: "
    "ws://{host} wss://{host}; frame-ancestors 'none'; form-action 'self'"
)
FOREIGN = "Paretoscope answers its own pages only."
NO_TOKEN = "Open the whole address that Paretoscope printed when it started, with its token."


class Guard:
    """A site can point its own name at 127.0.0.1, or call it from a script. The first shows in
    the Host header and the second in Origin. Another user lacks the token. None of them gets as
    far as Streamlit."""

    def __init__(self, app: ASGIApp, entrance: Entrance) -> None:
        self.app, self.entrance = app, entrance

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest(
            (given or "").encode(errors="replace"), self.entrance.token.encode()
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request, secure = HTTPConnection(scope), scope["scheme"] in ("https", "wss")
        host = request.headers.get("host", "").lower()
        match, own = _HOST.fullmatch(host), f"http{'s' * secure}://{host}"
        known = match and match[1] in (*_LOOPBACK, self.entrance.host)
        if not (match and known) or request.headers.get("origin", own) != own:
            await _refusal(scope, FOREIGN)(scope, receive, send)
            return
        cookie = f"paretoscope-{match[2]}"  # a browser shares cookies among a host's ports
        in_address = self._is_token(request.query_params.get("token"))
        if not (in_address or self._is_token(request.cookies.get(cookie))):
            await _refusal(scope, NO_TOKEN)(scope, receive, send)
            return

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY.format(host=host)
                headers["Referrer-Policy"] = "same-origin"
                if in_address:
                    flags = "; Path=/; HttpOnly; SameSite=Lax" + "; Secure" * secure
                    headers.append("Set-Cookie", f"{cookie}={self.entrance.token}{flags}")
            await send(message)

        app = self.app
        if in_address and request.headers.get("sec-fetch-dest") == "document":
            # The cookie takes over, so that the token is not on the screen or in copied links.
            app = RedirectResponse(request.url.remove_query_params("token"), 303)
        await app(scope, receive, send_with_policy)


def _refusal(scope: Scope, words: str) -> ASGIApp:
    return PlainTextResponse(words, 403) if scope["type"] == "http" else WebSocketClose(1008)
