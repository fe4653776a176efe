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
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
ENVIRONMENT = CHECKOUT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Do nothing if these very requirements were installed from this very folder."""
    files = (CHECKOUT / "requirements.txt", CHECKOUT / "pyproject.toml")
    wanted = os.fsencode(CHECKOUT) + b"".join(file.read_bytes() for file in files)
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing. The first time takes a few minutes.", file=sys.stderr, flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = (str(PYTHON), "-m", "pip", "install", "-r", "requirements.txt")
    if subprocess.call(pip, cwd=CHECKOUT, stdout=sys.stderr):
        sys.exit("The installation failed, for the reason above. Mend that and run this again.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if not (3, 11) <= sys.version_info[:2] <= (3, 12):
        sys.exit("Paretoscope needs Python 3.11 or 3.12. Get it from python.org/downloads.")
    install()
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to deal with
    if arguments == ["install"]:
        return 0
    if arguments[:1] == ["test"]:
        return subprocess.call((str(PYTHON), "-m", "pytest", *arguments[1:]), cwd=CHECKOUT)
    return subprocess.call((str(PYTHON), "-P", "-m", "paretoscope", *arguments))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
