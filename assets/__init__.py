"""Scripts, styles and templates."""

from importlib.resources import files
from pathlib import Path

FOLDER = Path(str(files(__name__)))


def text_of(*names: str) -> str:
    """Files joined into one. Neither a component nor the report can import a script of its own."""
    return "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in names)


def plotly_script() -> Path:
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))
