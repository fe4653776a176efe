"""Scoring a model on test images. Nothing else scores them, and each look is recorded."""

import time
from dataclasses import replace

from paretoscope.db import queries
from paretoscope.db.tables import Look
from paretoscope.engine import storage
from paretoscope.engine.data.building.checks import on_overlap
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import Finding, Split
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.answers import Classified, answers_of
from paretoscope.engine.results.scores.assessing import Assessment, assess
from paretoscope.engine.results.scores.held_out import rule_of, threshold_of


class Evaluation(Assessment):
    looks: int
    """How often any model has been scored on these test images, this time included."""
    findings: list[Finding] = []
    """On other images than the model's own: what is wrong with them as a test."""


def evaluate(model: Model, data: DataSet | None = None, progress: Progress = silent) -> Evaluation:
    """On the test images of `data`, which was read like the model's own, or of its own."""
    from paretoscope.engine.results.scores.asking import on_images

    own = data is None
    if own and (cause := why_untested(model)):
        raise UserError(
            f"{cause} Score it on other labelled images: paretoscope evaluate {model.id} FOLDER."
        )
    data = data or DataSet.open(model.info.id)
    said = on_images(model, data, data.indices("test"), progress)
    answers = answers_of(data.labels, data.groups, *said)
    if isinstance(answers, Classified):
        answers = replace(answers, rule=rule_of(model))
    scores = assess(model, data, answers)
    # Its own set, given by name or path, is a look at its own test images too.
    seen = model.info if data.info.sources in (model.info.sources, (model.info.id,)) else data.info
    with storage.database(writes=True) as session:
        session.add(Look(created=time.time(), model_id=model.id, data_id=seen.id))
        count = queries.looks(session, seen.id)
    result = Evaluation(**dict(scores), looks=count)
    if own:
        dossiers.update(model.id, evaluation=result.model_dump(mode="json"))
        return result
    result.findings += data.info.findings  # these name any that are in the training split
    if model.cross_validated:
        further: tuple[Split, ...] = ("val", "test") if model.final else ("val",)
        result.findings += on_overlap(data, model.info, further)
    return result


def why_untested(model: Model) -> str:
    """Empty for a model that can have a test score."""
    if model.final:
        return (
            f"Model {model.id} is a final fit: it learnt from all labelled images, the test "
            "images too, and has no test score of its own."
        )
    return "" if model.info.splits["test"] else f"{model.info.name} has no test images."


def looks(model: Model) -> int:
    with storage.database() as session:
        return queries.looks(session, model.info.id)


def last_evaluation(model: Model) -> Evaluation | None:
    """From an earlier look at its own test images, unless its threshold has changed since."""
    if not (stored := dossiers.read(model.id).evaluation):
        return None
    result = Evaluation.model_validate(stored | {"looks": looks(model)})
    return result if result.threshold == threshold_of(model) else None
