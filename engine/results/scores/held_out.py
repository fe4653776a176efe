"""A model's answers on images that it did not learn from, and never on test images.

They are worked out once and stored, and settle its calibration and its threshold.
"""

import io
from dataclasses import replace

import numpy as np

from paretoscope.engine import storage
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.answers import Answers, Classified, answers_of
from paretoscope.engine.results.scores.deciding import Rule, Threshold, temperature_for


def held_out(model: Model) -> Answers:
    """As the search scored them: not calibrated, and with no threshold."""
    data, file = DataSet.open(model.info.id), storage.answers_file(model.run_id, model.number)
    if not file.exists():
        from paretoscope.engine.results.scores.asking import on_held_out

        images, values = on_held_out(model, data)
        np.savez(buffer := io.BytesIO(), images=images, values=values)
        storage.write_whole(file, buffer.getvalue())
    with np.load(file) as stored:
        return answers_of(data.labels, data.groups, stored["images"], stored["values"])


def threshold_of(model: Model) -> Threshold | None:
    stored = dossiers.read(model.id).threshold
    return Threshold.model_validate(stored) if stored else None


def decided(model: Model) -> Answers:
    """As `predict` would give them."""
    answers = held_out(model)
    if not isinstance(answers, Classified):
        return answers
    temperature = temperature_for(answers.logits, answers.truth)
    return replace(answers, rule=Rule(temperature, threshold_of(model)))


def rule_of(model: Model) -> Rule:
    answers = decided(model) if model.info.task == "classify" else None
    return answers.rule if isinstance(answers, Classified) else Rule()
