"""The dashboard's server: `streamlit run app/main.py`. Its settings are in `.streamlit`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse
from starlette.routing import Route

from paretoscope.app import warming
from paretoscope.app.entrance import entrance
from paretoscope.app.guard import Guard
from paretoscope.assets import plotly_script
from paretoscope.engine.errors import UserError


def _plotly(_: Request) -> FileResponse:
    return FileResponse(plotly_script(), headers={"Cache-Control": "max-age=3600"})


def _pictures(request: Request) -> JSONResponse:
    """For the replay, which cannot wait for a page to be run again."""
    from paretoscope.app.figures.replay import pictures
    from paretoscope.engine.results.reading import read_model

    try:
        shown = pictures(read_model(request.path_params["model"]))
    except UserError as error:
        shown = {"pictures": [], "note": str(error)}
    return JSONResponse(shown, headers={"Cache-Control": "no-store"})


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    warming.ahead(warming.first_page)
    if not entrance().announced:
        port, secure = st.get_option("server.port"), bool(st.get_option("server.sslCertFile"))
        print(f"Paretoscope is at {entrance().address(port, secure)}", flush=True)
    yield


app = st.App(
    "dashboard.py",
    lifespan=_lifespan,
    routes=[Route("/plotly.min.js", _plotly), Route("/pictures/{model:int}", _pictures)],
    middleware=[Middleware(Guard, entrance())],
)
