"""Showing users' text, errors and progress on a page."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_REWRITTEN = re.compile(
    r":(?=//|[\w/+-]+:)|@(?=[\w-]+\.)|\bwww(?=\.)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S))", re.IGNORECASE
)


def plain(text: str) -> str:
    """Make text show as typed wherever Streamlit renders Markdown.

    Escaping stops Markdown itself. Streamlit then looks through the parsed text for web
    addresses, `:emoji:` codes and arrows, which an invisible word joiner breaks up.
    """
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub("\\g<0>\u2060", text))
    return escaped.replace("\n", "  \n")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A small table, as Markdown: a data frame would cost a running search far more."""
    head, *body = (f"|{'|'.join(map(plain, row))}|" for row in (header, *rows))
    st.markdown("\n".join((head, "|-" * len(header) + "|", *body)))


@contextmanager
def friendly_errors() -> Iterator[None]:
    """Show a `UserError` in place, and carry on after the block."""
    try:
        yield
    except UserError as error:
        st.error(plain(str(error)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows while the block reports progress."""
    place = st.empty()
    shown = ("", -1)

    def report(what: str, done: float, total: float) -> None:
        nonlocal shown
        percent = min(100, int(100 * done / total)) if total else 0
        if (what, percent) != shown:
            shown = (what, percent)
            place.progress(percent, plain(what))

    try:
        yield report
    finally:
        place.empty()
