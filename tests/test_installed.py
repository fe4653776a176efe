"""The product as it is installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from driving import TOKEN, document, serving

CHECKOUT = Path(__file__).parent.parent
SOURCE = ("app", "assets", "db", "engine", "pages")
PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, so that building leaves nothing in the real one."""
    copy = tmp_path_factory.mktemp("source")
    for name in SOURCE:
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (*CHECKOUT.glob("*.py"), CHECKOUT / "pyproject.toml", CHECKOUT / "README.md"):
        shutil.copy(file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url(source):
    if not shutil.which("git"):
        pytest.skip("no git")
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (
        ["init"],
        ["add", *SOURCE, "*.toml", "*.md", ":(glob)*.py"],
        ["commit", "-m."],
    ):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return f"git+{source.as_uri()}"


def installed(requirement, folder):
    """The command, in an environment that has this one's libraries and not its Paretoscope."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=paths["scripts"])
    subprocess.run([python, *PIP[1:], "install", *OFFLINE, "-I", str(requirement)], check=True)
    where = [python, "-c", "import paretoscope; print(paretoscope.__file__)"]
    assert str(folder) in subprocess.check_output(where, cwd=folder, text=True)
    return (shutil.which("paretoscope", path=paths["scripts"]),)


def test_the_wheel_holds_every_source_file(source, wheel):
    files = (path for name in SOURCE for path in (source / name).rglob("*") if path.is_file())
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    assert {f"paretoscope/{path.relative_to(source).as_posix()}" for path in files} - held == set()


def test_a_git_url_gives_the_same_wheel(git_url, wheel, tmp_path):
    def checksums(folder):
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
            return {each.filename: each.CRC for each in archive.infolist()}

    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, git_url], check=True)
    assert checksums(tmp_path) == checksums(wheel.parent)


@pytest.mark.browser
def test_it_searches_and_serves_the_dashboard(wheel, chromium, tmp_path):
    command = installed(wheel, tmp_path / "environment")
    budget = ("--generations", 1, "--population", 2, "--steps", 10)
    assert document("search", "digits", *budget, command=command, cwd=tmp_path)["front"]

    ui = (*command, "ui", "--no-browser", "--port")
    with serving(ui, cwd=tmp_path) as address, chromium.new_page() as page:
        page.goto(f"{address}/monitor?token={TOKEN}")
        expect(page.locator(".paretoscope-chart canvas").first).to_be_visible(timeout=60_000)
