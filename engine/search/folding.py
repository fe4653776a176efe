"""The end of a cross-validation: its fits become models, with the pooled scores of its folds."""

from paretoscope.db.tables import Trial
from paretoscope.engine import storage
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import read_curve, read_run
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.search.trials import errors_for


def pooled_models(run_id: int, now: float) -> list[Trial]:
    """The fits' own scores are of images that they learnt from, so none of those is passed on."""
    run = read_run(run_id)
    if run.failures:
        raise UserError(f"The cross-validation is incomplete. {run.failures[0].failure}")
    fits, models = run.trials[run.settings.folds :], []
    for number, fit in enumerate(fits, len(run.trials)):
        weights = storage.weights_file(run_id, fit.number).read_bytes()
        storage.write_whole(storage.weights_file(run_id, number), weights)
        curve = [p.model_dump(include={"steps", "seconds", "loss"}) for p in read_curve(fit.id)]
        changes = {"number": number, "is_model": True, "finished": now, "curve": curve}
        trial = Trial(**fit.model_dump(exclude={"id", "curve"})).sqlmodel_update(changes)
        answers = held_out(Model.of(trial, run.info, run.settings))
        trial.metrics = dict(answers.scores)
        error = 1 - trial.metrics[str(run.settings.metric)]
        trial.objectives = fits[0].objectives | {"error": error}
        if run.settings.missed_class is not None:
            errors = errors_for(answers.confusion(), run.settings, run.info)
            trial.objectives["missed"], trial.metrics["false_alarms"] = errors
        models.append(trial)
    return models
