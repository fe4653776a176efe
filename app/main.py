"""The dashboard's server: `streamlit run app/main.py`. Its settings are in `.streamlit`."""

from importlib.resources import files

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from paretoscope.app.guard import Guard


def _plotly(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=3600"})


app = st.App(
    "dashboard.py", routes=[Route("/plotly.min.js", _plotly)], middleware=[Middleware(Guard)]
)
