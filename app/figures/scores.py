"""Charts of an assessment: ROC curves, calibration, and area fractions."""

from paretoscope.app.figures.lines import line, with_legend
from paretoscope.app.figures.style import BEATEN, Figure, as_text, axis
from paretoscope.engine.results.scores.assessing import Assessment

MOST_LINES = 12


def _square(traces: list[Figure], across: str, up: str, top: float = 1) -> Figure:
    dotted = {"color": BEATEN, "dash": "dot", "width": 1}
    diagonal = {"type": "scatter", "mode": "lines", "x": [0, top], "y": [0, top], "line": dotted}
    scale = {"tickformat": "~%", "range": [-0.02 * top, 1.02 * top]}
    traces = [diagonal | {"showlegend": False, "hoverinfo": "skip"}, *traces]
    figure = with_legend(traces, axis(across, **scale), axis(up, **scale), 440)
    figure["layout"]["legend"] = {"orientation": "v"}
    return figure


def roc_curves(scores: Assessment) -> Figure:
    """Each class against the rest. Of very many classes, the worst."""
    drawn = [each for each in scores.per_class if each.auc is not None]
    if len(drawn) > MOST_LINES:
        drawn = sorted(drawn, key=lambda each: each.auc or 0)[:MOST_LINES]
    traces = [
        line(place, f"{each.name}, AUC {each.auc:.3f}", each.roc, mode="lines")
        for place, each in enumerate(drawn)
    ]
    if scores.threshold and {"sensitivity", "specificity"} <= scores.metrics.keys():
        point = (1 - scores.metrics["specificity"], scores.metrics["sensitivity"])
        marker = {"size": 13, "symbol": "circle-open", "line": {"width": 3}, "color": "#d55e00"}
        traces.append(line(0, "The threshold", [point], mode="markers", marker=marker))
    return _square(traces, "False alarms (1 − specificity)", "Cases found (sensitivity)")


def reliability(scores: Assessment) -> Figure:
    traces = [
        line(place, name, ((each.confidence, each.right) for each in bins))
        for place, (name, bins) in enumerate(scores.reliability.items())
    ]
    return _square(traces, "Confidence in the likeliest class", "Share that is right")


def area_fractions(scores: Assessment, named: bool = True) -> Figure:
    """A point for each image and class. Unless `named`, the figure holds no file name."""
    images, traces = scores.per_image, []
    for label in range(len(scores.classes) == 2, len(scores.classes)):
        points = [(each.true_fractions[label], each.predicted_fractions[label]) for each in images]
        names = [as_text(each.name) if named else "" for each in images]
        traces.append(line(label, scores.classes[label], points, mode="markers", text=names))
        traces[-1]["marker"] |= {"size": 9, "color": traces[-1]["line"]["color"]}
    top = min(1, 1.1 * max(0.01, *(x for trace in traces for x in (*trace["x"], *trace["y"]))))
    return _square(traces, "True area fraction", "Predicted area fraction", top)
