"""A run's front as a table for other programs."""

from paretoscope.engine.results.handover.outputs import csv_of
from paretoscope.engine.results.reading import RunView


def front_csv(run: RunView) -> bytes:
    """A row a model. Scores are from validation images, or from cross-validation."""
    figures = list(dict.fromkeys((*run.settings.objectives, "flops", "params")))
    scores = list(run.front[0].metrics) if run.front else []
    header = ("model", "name", *figures, *(f"validation_{name}" for name in scores), "design")
    rows = (
        (
            model.id,
            model.name,
            *(model.objectives[name] for name in figures),
            *(model.metrics.get(name) for name in scores),
            model.summary,
        )
        for model in run.front
    )
    return csv_of(header, rows)
