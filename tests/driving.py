"""Using the product from outside, by its commands."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

TOKEN = "a-token-for-the-tests"
COMMAND = (sys.executable, "-P", "-m", "paretoscope")


def paretoscope(*arguments, command=COMMAND, env=None, cwd=None):
    return subprocess.run(
        [*command, *map(str, arguments)],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        env=os.environ | (env or {}),
        cwd=cwd,
        check=False,
        timeout=300,
    )


def document(*arguments, **how):
    result = paretoscope(*arguments, "--json", **how)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def document_here(*arguments):
    """From this process, which saves the seconds that a new one takes to load PyTorch."""
    from typer.testing import CliRunner

    from paretoscope.app.cli import commands

    words = [*map(str, arguments), "--json"]
    result = CliRunner().invoke(commands, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def until(condition, seconds=120):
    """The condition's first true value. The limit is only there to end a test that hangs."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def serving(command=(*COMMAND, "ui", "--no-browser", "--port"), cwd=None):
    """Start a dashboard on a free port, which goes last on the command line; yield its address."""
    port = free_port()
    process = subprocess.Popen(
        [*command, str(port)],
        stdin=subprocess.DEVNULL,
        cwd=cwd,
        env=os.environ | {"PARETOSCOPE_TOKEN": TOKEN},
    )
    try:
        until(lambda: process.poll() is not None or answers(port))
        assert process.poll() is None
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
