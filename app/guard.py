"""Keeps other web sites out of the dashboard, and the dashboard's pages off other sites."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")

# Plotly's WebGL code compiles functions at run time, and Streamlit loads components as blobs.
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "connect-src 'self' data: blob: ws://{host}; frame-ancestors 'none'; form-action 'self'"
)


class Guard:
    """A site can point its own name at 127.0.0.1, or call it from a script. The first shows in
    the Host header and the second in Origin, and neither gets as far as Streamlit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
            refusal: ASGIApp = WebSocketClose(1008)
            if scope["type"] == "http":
                refusal = PlainTextResponse("Paretoscope answers its own pages only.", 403)
            await refusal(scope, receive, send)
            return

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY.format(host=host)
            await send(message)

        await self.app(scope, receive, send_with_policy)
