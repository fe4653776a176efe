import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from starlette.responses import PlainTextResponse

from paretoscope.app.entrance import Entrance
from paretoscope.app.guard import Guard

from driving import COMMAND, answers, free_port, paretoscope, until

OWN, TOKEN = "127.0.0.1:8501", "x" * 20
COOKIE = {"cookie": f"other=1; paretoscope-8501={TOKEN}"}


def answer(kind, query="", named="127.0.0.1", **headers):
    """The first message from the guard, with nothing but a stand-in behind it."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "scheme": "http", "path": "/", "query_string": query.encode()}
    scope["headers"] = [(k.replace("_", "-").encode(), v.encode()) for k, v in headers.items()]
    guard = Guard(PlainTextResponse("inside"), Entrance(TOKEN, named))
    with ThreadPoolExecutor() as thread:  # Playwright may have an event loop in this one
        thread.submit(asyncio.run, guard(scope, None, send)).result()
    return sent[0]


@pytest.mark.parametrize(
    "given",
    [
        {"host": "localhost:9", "query": f"token={TOKEN}"},
        {"host": OWN, "origin": f"http://{OWN}"} | COOKIE,
        {"host": "Lab.example:8501", "named": "lab.example"} | COOKIE,
    ],
)
def test_its_own_pages_get_through_with_a_policy(given):
    message = answer("http", **given)
    assert message["status"] == 200
    assert dict(message["headers"])[b"content-security-policy"].startswith(b"default-src 'self'")


def test_a_browser_trades_the_token_for_a_cookie():
    message = answer("http", f"run=2&token={TOKEN}", host=OWN, sec_fetch_dest="document")
    headers = dict(message["headers"])
    assert (message["status"], headers[b"location"]) == (303, b"http://127.0.0.1:8501/?run=2")
    assert headers[b"set-cookie"].startswith(f"paretoscope-8501={TOKEN}; Path=/; HttpOnly".encode())


@pytest.mark.parametrize(
    "given",
    [
        COOKIE,
        {"host": "other.example:8501"} | COOKIE,
        {"host": "localhost.other.example:8501"} | COOKIE,
        {"host": OWN, "origin": "http://other.example"} | COOKIE,
        {"host": OWN, "origin": "http://127.0.0.1:9000"} | COOKIE,
        {"host": OWN, "origin": "null"} | COOKIE,
        {"host": OWN},
        {"host": OWN, "query": "token="},
        {"host": OWN, "query": "token=%C3%A9"},
        {"host": OWN, "cookie": f"paretoscope-8501={TOKEN[1:]}"},
    ],
)
def test_other_sites_and_users_are_turned_away(given):
    assert answer("http", **given)["status"] == 403
    assert answer("websocket", **given)["type"] == "websocket.close"


def status_of(host, port, path, method="GET"):
    with closing(HTTPConnection(host, port)) as connection:
        connection.request(method, path)
        return connection.getresponse().status


def test_streamlit_run_listens_on_loopback_only_and_prints_its_token(tmp_path):
    script, port = Path(__file__).parents[2] / "app" / "main.py", free_port()
    command = (sys.executable, "-m", "streamlit", "run", script, "--server.port", str(port))
    server = psutil.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    try:
        (query,) = re.findall(
            rf"http://127.0.0.1:{port}/(\?token=.{{32}})", server.stdout.readline()
        )
        until(lambda: answers(port))
        assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
        for path in ("/", "/plotly.min.js", "/_stcore/health"):
            assert [status_of("127.0.0.1", port, path + q) for q in ("", query)] == [403, 200]
        for method, path in (("GET", "/media/a.png"), ("PUT", "/_stcore/upload_file/a/b")):
            assert status_of("127.0.0.1", port, path, method) == 403

        taken = paretoscope("ui", "--no-browser", "--port", port)
        assert (taken.returncode, "not free" in taken.stderr) == (2, True)
    finally:
        server.kill()
        server.communicate()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has further loopback addresses")
def test_another_address_is_served_when_asked_for():
    port = free_port()
    command = (*COMMAND, "ui", "--no-browser", "--json", "--host", "127.0.0.2", "--port", str(port))
    server = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
        path = url.removeprefix(f"http://127.0.0.2:{port}")
        assert [status_of("127.0.0.2", port, each) for each in ("/", path)] == [403, 200]
        assert not answers(port)
    finally:
        server.kill()
        server.communicate()
