"""The confusion matrix."""

from collections.abc import Sequence

from paretoscope.app.figures.style import FRONT, Figure, as_text, axis, flat


def confusion_matrix(counts: Sequence[Sequence[int]], classes: Sequence[str]) -> Figure:
    """Cells are shaded by their share of the row, so that a rare class reads like a common one."""
    names, places = [as_text(name) for name in classes], list(range(len(classes)))
    trace = {
        "type": "heatmap",
        "z": [[count / max(1, sum(row)) for count in row] for row in counts],
        "text": [[f"{count:,}" for count in row] for row in counts],
        "texttemplate": "%{text}" if len(classes) <= 20 else "",
        "textfont": {"color": "#111"},
        "hovertext": [[f"{true} taken for {said}" for said in names] for true in names],
        "hovertemplate": "%{hovertext}: %{text} (%{z:.1%})<extra></extra>",
        "colorscale": [[0, "#f1f6fa"], [1, FRONT]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    # Placed by number: Plotly would take class names such as 10 or 2020-01 for values.
    ticks = {"tickvals": places, "ticktext": names, "showgrid": False}
    truth = axis("The label", autorange="reversed", **ticks)
    height = min(700, 220 + 32 * len(classes))
    return flat([trace], axis("The model's answer", **ticks), truth, height)
