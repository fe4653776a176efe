"""Pictures of one image that zoom together."""

import io
from base64 import b64encode
from collections.abc import Mapping

from PIL import Image

from paretoscope.app.figures.style import Figure, as_text
from paretoscope.engine.data.pictures import Picture, shrunk_to

CRISP_SIDE = 128


def data_address(picture: Picture, kind: str = "PNG") -> str:
    Image.fromarray(picture).save(buffer := io.BytesIO(), kind, compress_level=1, quality=90)
    return f"data:image/{kind.lower()};base64,{b64encode(buffer.getvalue()).decode()}"


def small_address(picture: Picture, side: int) -> str:
    """No longer than `side`. All but tiny pictures are compressed with loss."""
    picture = shrunk_to(picture, side)
    return data_address(picture, "JPEG" if max(picture.shape[:2]) > CRISP_SIDE else "PNG")


def panels(pictures: Mapping[str, Picture], revision: str) -> Figure:
    """Two to a row, by title. The zoom is kept for as long as `revision` is the same."""
    traces, axes, titles, rows = [], Figure(), [], -(-len(pictures) // 2)
    for place, (title, picture) in enumerate(pictures.items()):
        (row, column), n = divmod(place, 2), str(place + 1) if place else ""
        left, top = 0.505 * column, 1 - row / rows
        where = {"xaxis": f"x{n}", "yaxis": f"y{n}", "hoverinfo": "none"}
        traces.append({"type": "image", "source": data_address(picture), **where})
        across = {"domain": [left, left + 0.495], "anchor": f"y{n}", "matches": "x" if n else None}
        up: Figure = {"domain": [top - 1 / rows, top - 0.04], "anchor": f"x{n}"}
        up |= {"matches": "y", "scaleanchor": False} if n else {}
        hidden = {"visible": False, "constrain": "domain"}
        axes |= {f"xaxis{n}": across | hidden, f"yaxis{n}": up | hidden}
        at = {
            "x": left + 0.25,
            "y": top - 0.04,
            "xref": "paper",
            "yref": "paper",
            "showarrow": False,
        }
        titles.append({"text": as_text(title), "xanchor": "center", "yanchor": "bottom", **at})
    height, width = next(iter(pictures.values())).shape[:2]
    layout = {
        "height": round(rows * (30 + min(460, max(160, 520 * height / width)))),
        "margin": {"l": 0, "r": 0, "t": 24, "b": 0},
        "annotations": titles,
        "uirevision": revision,
    }
    return {"data": traces, "layout": layout | axes}
