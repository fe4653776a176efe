import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest
from starlette.responses import PlainTextResponse

from paretoscope.app.guard import Guard

from driving import paretoscope, serving

OWN = "127.0.0.1:8501"


def answer(kind, **headers):
    """The first message from the guard, with nothing but a stand-in behind it."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}
    with ThreadPoolExecutor() as thread:  # Playwright may have an event loop in this one
        thread.submit(asyncio.run, Guard(PlainTextResponse("inside"))(scope, None, send)).result()
    return sent[0]


@pytest.mark.parametrize(
    "headers", [{"host": "localhost:9"}, {"host": OWN, "origin": f"http://{OWN}"}]
)
def test_its_own_pages_get_through_with_a_policy(headers):
    message = answer("http", **headers)
    assert message["status"] == 200
    assert dict(message["headers"])[b"content-security-policy"].startswith(b"default-src 'self'")


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"host": "other.example"},
        {"host": "localhost.other.example"},
        {"host": OWN, "origin": "http://other.example"},
        {"host": OWN, "origin": "http://127.0.0.1:9000"},
        {"host": OWN, "origin": "null"},
    ],
)
def test_other_sites_are_turned_away(headers):
    assert answer("http", **headers)["status"] == 403
    assert answer("websocket", **headers)["type"] == "websocket.close"


def test_streamlit_run_listens_on_loopback_only(tmp_path):
    script = Path(__file__).parents[2] / "app" / "main.py"
    command = (sys.executable, "-m", "streamlit", "run", str(script), "--server.port")
    with serving(command, cwd=tmp_path) as address, urlopen(f"{address}/plotly.min.js") as reply:
        port = int(address.rpartition(":")[2])
        sockets = [
            each for child in psutil.Process().children() for each in child.net_connections()
        ]
        assert {each.laddr.ip for each in sockets if each.laddr.port == port} == {"127.0.0.1"}
        assert "Content-Security-Policy" in reply.headers

        taken = paretoscope("ui", "--no-browser", "--port", port)
        assert (taken.returncode, "not free" in taken.stderr) == (2, True)
