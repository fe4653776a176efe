"""The dashboard's server: `streamlit run app/main.py`. Its settings are in `.streamlit`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from paretoscope.app.entrance import entrance
from paretoscope.app.guard import Guard


def _plotly(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=3600"})


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    if not entrance().announced:
        port, secure = st.get_option("server.port"), bool(st.get_option("server.sslCertFile"))
        print(f"Paretoscope is at {entrance().address(port, secure)}", flush=True)
    yield


app = st.App(
    "dashboard.py",
    lifespan=_lifespan,
    routes=[Route("/plotly.min.js", _plotly)],
    middleware=[Middleware(Guard, entrance())],
)
