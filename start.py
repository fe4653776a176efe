"""Install Paretoscope into `.venv` beside this file, then use it. Needs only Python.

python start.py                 open the dashboard
python start.py test [...]      run the tests; the rest goes to pytest
python start.py install         only install
python start.py COMMAND [...]   any command of `paretoscope`, such as `search digits`
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
ENVIRONMENT = CHECKOUT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WANTED = (CHECKOUT / ".python-version").read_text(encoding="utf-8").strip()
"""The latest Python for which ONNX Runtime and scikit-image are built."""


def is_wanted(command: list[str]) -> bool:
    test = f"import sys; sys.exit(not sys.version.startswith('{WANTED}.'))"
    try:
        asked = subprocess.run(
            [*command, "-c", test], cwd=CHECKOUT, capture_output=True, check=False
        )
    except OSError:
        return False
    return asked.returncode == 0


def interpreter() -> list[str]:
    for command in ([sys.executable], [f"python{WANTED}"], ["py", f"-{WANTED}"]):
        if is_wanted(command):
            return command
    sys.exit(
        f"Paretoscope needs Python {WANTED}, as some of its libraries are built for no later one. "
        "Get it from python.org/downloads, beside the one that you have, and run this again."
    )


def install() -> None:
    """Do nothing if these very requirements were installed from this very folder."""
    files = (CHECKOUT / n for n in ("requirements.txt", "pyproject.toml", ".python-version"))
    wanted = os.fsencode(CHECKOUT) + b"".join(file.read_bytes() for file in files)
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing. The first time takes a few minutes.", file=sys.stderr, flush=True)
    if not (stamp.exists() and is_wanted([str(PYTHON)])):
        subprocess.check_call((*interpreter(), "-m", "venv", "--clear", ".venv"), cwd=CHECKOUT)
    pip = (str(PYTHON), "-m", "pip", "install", "-r", "requirements.txt")
    if subprocess.call(pip, cwd=CHECKOUT, stdout=sys.stderr):
        sys.exit("The installation failed, for the reason above. Mend that and run this again.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    install()
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to deal with
    if arguments == ["install"]:
        return 0
    if arguments[:1] == ["test"]:
        return subprocess.call((str(PYTHON), "-m", "pytest", *arguments[1:]), cwd=CHECKOUT)
    return subprocess.call((str(PYTHON), "-P", "-m", "paretoscope", *arguments))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
