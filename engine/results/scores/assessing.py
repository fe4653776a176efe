"""All the scores of a model on some images, as plain data that can be stored and shown."""

import numpy as np
from pydantic import BaseModel

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.info import SOURCE
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.answers import Answers, Classified, Numbers, Segmented
from paretoscope.engine.results.scores.deciding import Threshold
from paretoscope.engine.results.scores.held_out import decided
from paretoscope.engine.results.scores.intervals import Estimate
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.training import metrics

TITLES = METRICS | {name: name for name in ("sensitivity", "specificity", "precision")}
CLASS_RATES = {
    "classify": ("sensitivity", "specificity", "precision"),
    "segment": ("f1", "iou", "accuracy", "sensitivity", "specificity"),
}
ROC_POINTS = 200
BINS = 10

Table = tuple[list[str], list[list[str]]]
"""A header and rows, in words."""


class ClassScores(BaseModel):
    """Of one class against the rest."""

    name: str
    count: int
    """Its images or pixels."""
    rates: dict[str, Estimate | None]
    auc: float | None = None
    roc: list[tuple[float, float]] = []
    """One minus the specificity, and the sensitivity."""


class ImageScores(BaseModel):
    image: int
    name: str
    metrics: dict[str, float]
    true_fractions: list[float]
    """Each class's share of the labelled area."""
    predicted_fractions: list[float]


class Bin(BaseModel):
    """Answers of about one confidence."""

    confidence: float
    right: float
    images: int


class Assessment(BaseModel):
    model: int
    data: str
    images: int
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """95%. Empty where the images are all of one group, and say nothing of the spread."""
    classes: tuple[str, ...]
    confusion: list[list[int]]
    """A row for each true class."""
    per_class: list[ClassScores]
    sources: dict[str, dict[str, float]]
    """The metrics of each set that the data was merged from, if it was."""
    per_image: list[ImageScores] = []
    """Of masks, worst first."""
    temperature: float = 1.0
    threshold: Threshold | None = None
    reliability: dict[str, list[Bin]] = {}
    """Of classes: `calibrated` and `uncalibrated`."""

    def estimate(self, metric: str) -> Estimate:
        return Estimate(value=self.metrics[metric], interval=self.intervals.get(metric))

    def title(self, metric: str) -> str:
        if self.threshold and metric in ("sensitivity", "specificity"):
            return f"{metric} for {self.classes[self.threshold.label]}"
        return TITLES[metric]

    def metric_table(self) -> Table:
        rows = [[self.title(n), f"{v:.1%}", self.estimate(n).span] for n, v in self.metrics.items()]
        return ["metric", "score", "95% interval"], rows

    def class_table(self) -> Table:
        header = ["class", "pixels" if self.per_image else "images"]
        header += [TITLES[name] for name in self.per_class[0].rates]
        rows = [
            [each.name, f"{each.count:,}", *(str(rate or "none") for rate in each.rates.values())]
            for each in self.per_class
        ]
        if self.per_image:
            return header, rows
        areas = ("none" if each.auc is None else f"{each.auc:.3f}" for each in self.per_class)
        return [*header, "AUC"], [[*row, area] for row, area in zip(rows, areas, strict=True)]

    def source_table(self) -> Table:
        return self._by("source", list(self.sources.items()))

    def image_table(self, most: int) -> Table:
        return self._by("image", [(each.name, each.metrics) for each in self.per_image[:most]])

    def _by(self, kind: str, parts: list[tuple[str, dict[str, float]]]) -> Table:
        rows = [[name, *(f"{scores[n]:.1%}" for n in self.metrics)] for name, scores in parts]
        return [kind, *map(self.title, self.metrics)], rows


def validate(model: Model) -> Assessment:
    """On the model's held-out images, which costs no look at the test images."""
    return assess(model, DataSet.open(model.info.id), decided(model))


def assess(model: Model, data: DataSet, answers: Answers) -> Assessment:
    estimates = {name: answers.estimate(name) for name in answers.scores}
    counts = answers.confusion()
    result = Assessment(
        model=model.id,
        data=data.info.name,
        images=len(answers.images),
        metrics=answers.scores,
        intervals={name: each.interval for name, each in estimates.items() if each.interval},
        classes=model.info.classes,
        confusion=counts.tolist(),
        per_class=[
            ClassScores(
                name=name,
                count=int(counts[label].sum()),
                rates={rate: answers.class_rate(rate, label) for rate in CLASS_RATES[answers.task]},
            )
            for label, name in enumerate(model.info.classes)
        ],
        sources=_by_source(answers, data),
    )
    if isinstance(answers, Segmented):
        result.per_image = _by_image(answers, data, str(model.settings.metric))
    elif isinstance(answers, Classified):
        result.temperature, result.threshold = answers.rule
        raw = answers.rule._replace(temperature=1).probabilities(answers.logits)
        for name, chances in (("calibrated", answers.probabilities), ("uncalibrated", raw)):
            result.reliability[name] = _reliability(chances, answers.truth)
        for label, each in enumerate(result.per_class):
            if 0 < each.count < result.images:
                chances, is_case = answers.probabilities[:, label], answers.truth == label
                each.auc, each.roc = metrics.class_auc(chances, is_case), roc(chances, is_case)
    return result


def roc(chances: Numbers, is_case: Numbers) -> list[tuple[float, float]]:
    """Of very many points, some are kept at even steps along the curve."""
    cuts = np.append(np.unique(chances), np.inf)[::-1]
    x, y = (
        1 - np.sort(chances[which]).searchsorted(cuts) / which.sum()
        for which in (~is_case, is_case)
    )
    kept = np.unique(np.rint((x + y) * ROC_POINTS / 2), return_index=True)[1]
    kept = np.union1d(kept, [len(cuts) - 1]) if len(cuts) > ROC_POINTS else np.arange(len(cuts))
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def _reliability(probabilities: Numbers, truth: Numbers) -> list[Bin]:
    confidence, right = probabilities.max(1), probabilities.argmax(1) == truth
    parts = np.array_split(np.argsort(confidence), min(BINS, 1 + len(truth) // 15))
    return [
        Bin(confidence=confidence[part].mean(), right=right[part].mean(), images=len(part))
        for part in parts
    ]


def _by_source(answers: Answers, data: DataSet) -> dict[str, dict[str, float]]:
    if SOURCE not in data.info.columns:
        return {}
    cells = np.array(data.column(SOURCE))[answers.images]
    names = sorted(set(cells.tolist()))
    return {name: answers.only(cells == name).scores for name in names if len(names) > 1}


def _by_image(answers: Segmented, data: DataSet, metric: str) -> list[ImageScores]:
    tallies = answers.tallies(np.arange(len(answers.images)))
    each = [
        ImageScores(
            image=i,
            name=data.name(i),
            metrics=answers.scores_of(tally),
            true_fractions=(tally[1] / max(1, tally[1].sum())).tolist(),
            predicted_fractions=(tally[2] / max(1, tally[1].sum())).tolist(),
        )
        for i, tally in zip(answers.images.tolist(), tallies, strict=True)
    ]
    return sorted(each, key=lambda scores: scores.metrics[metric])
