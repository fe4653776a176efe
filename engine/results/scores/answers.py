"""What a model said of some labelled images, and the scores that follow."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.info import Task
from paretoscope.engine.results.scores import intervals
from paretoscope.engine.results.scores.deciding import Rule
from paretoscope.engine.results.scores.intervals import Estimate
from paretoscope.engine.training import metrics

Numbers = NDArray[Any]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Answers:
    """Its arrays have a row an image."""

    images: Indices
    """Their places in the data set."""
    groups: Indices

    task: ClassVar[Task]

    def tallies(self, parts: Indices) -> metrics.Counts:
        """P×3×K: in each part of the images, each class's hits, members and predictions."""
        raise NotImplementedError

    def confusion(self) -> metrics.Counts:
        raise NotImplementedError

    def only(self, chosen: NDArray[np.bool_]) -> Self:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        kept = {name: a[chosen] for name, a in arrays.items() if isinstance(a, np.ndarray)}
        return replace(self, **kept)

    @property
    def sought(self) -> slice | None:
        """The classes that an overall sensitivity and specificity are about, if any."""
        raise NotImplementedError

    def scores_of(self, tally: Numbers) -> dict[str, float]:
        scores = metrics.tally_scores(tally[0], tally[1], tally[2], self.task)
        if (sought := self.sought) is not None:
            ratios = metrics.class_ratios(tally)
            for name in ("sensitivity", "specificity"):
                above, below = ratios[name]
                scores[name] = metrics.mean_ratio(above[sought], below[sought])
        return scores

    @cached_property
    def scores(self) -> dict[str, float]:
        return self.scores_of(self._by_block.sum(0))

    @cached_property
    def _blocks(self) -> Indices:
        return intervals.blocks_of(self.groups)

    @cached_property
    def _by_block(self) -> metrics.Counts:
        return self.tallies(self._blocks)

    @cached_property
    def _without_each_block(self) -> list[dict[str, float]]:
        return [self.scores_of(rest) for rest in self._by_block.sum(0) - self._by_block]

    def replicates(self, metric: str) -> Numbers:
        """The score without each block in turn. Answers on the same images have the same blocks."""
        return np.array([scores[metric] for scores in self._without_each_block])

    @cached_property
    def _ratios(self) -> dict[str, tuple[Numbers, Numbers]]:
        return metrics.class_ratios(self._by_block)

    @cached_property
    def _grouped(self) -> bool:
        return len(np.unique(self.groups)) < len(self.groups)

    def _rate(self, above: Numbers, below: Numbers) -> Estimate | None:
        return intervals.rate(above, below, self.task == "classify", self._grouped)

    def class_rate(self, name: str, label: int) -> Estimate | None:
        """None where there is nothing to count, as for the sensitivity of an absent class."""
        above, below = self._ratios[name]
        return self._rate(above[:, label], below[:, label])

    def estimate(self, metric: str) -> Estimate:
        hits, members, _ = self._by_block.transpose(1, 0, 2)
        labels = range(hits.shape[1])[self.sought or slice(0)]
        rate = None
        if metric == "accuracy":
            rate = self._rate(hits.sum(1), members.sum(1))
        elif metric in ("sensitivity", "specificity") and len(labels) == 1:
            rate = self.class_rate(metric, labels[0])
        # A mean over classes is no surer than its rare ones allow.
        sizes = members.sum(0)[members.any(0)]
        most = len(sizes) ** 2 / (1 / sizes).sum() if self.task == "classify" else inf
        return rate or intervals.resampled(self.scores[metric], self.replicates(metric), most)


@dataclass(frozen=True)
class Classified(Answers):
    truth: Indices
    logits: Numbers
    rule: Rule = Rule()  # noqa: RUF009 (a tuple)

    task = "classify"

    @cached_property
    def probabilities(self) -> Numbers:
        return self.rule.probabilities(self.logits)

    @cached_property
    def predicted(self) -> Indices:
        return self.rule.answers(self.probabilities)

    @property
    def confidence(self) -> Numbers:
        """The probability of each answer."""
        return self.probabilities[np.arange(len(self.truth)), self.predicted]

    @property
    def sought(self) -> slice | None:
        threshold = self.rule.threshold
        return slice(threshold.label, threshold.label + 1) if threshold else None

    def tallies(self, parts: Indices) -> metrics.Counts:
        counts = np.zeros((parts.max() + 1, 3, self.logits.shape[1]), np.int64)
        np.add.at(counts, (parts, 0, self.truth), self.truth == self.predicted)
        np.add.at(counts, (parts, 1, self.truth), 1)
        np.add.at(counts, (parts, 2, self.predicted), 1)
        return counts

    def confusion(self) -> metrics.Counts:
        return metrics.confusion(self.truth, self.predicted, self.logits.shape[1])

    @cached_property
    def scores(self) -> dict[str, float]:
        return super().scores | {"auc": metrics.auc(self.truth, self.probabilities)}

    def replicates(self, metric: str) -> Numbers:
        if metric != "auc":
            return super().replicates(metric)
        rests = (self._blocks != block for block in range(len(self._by_block)))
        return np.array([metrics.auc(self.truth[rest], self.probabilities[rest]) for rest in rests])


@dataclass(frozen=True)
class Segmented(Answers):
    counts: metrics.Counts
    """N×K×K: each image's confusion matrix."""

    task = "segment"

    @property
    def sought(self) -> slice:
        return slice(1, None) if self.counts.shape[1] == 2 else slice(None)

    def tallies(self, parts: Indices) -> metrics.Counts:
        each = (self.counts.diagonal(axis1=1, axis2=2), self.counts.sum(2), self.counts.sum(1))
        counts = np.zeros((parts.max() + 1, 3, self.counts.shape[1]), np.int64)
        np.add.at(counts, parts, np.stack(each, axis=1))
        return counts

    def confusion(self) -> metrics.Counts:
        return np.asarray(self.counts.sum(0))


def answers_of(labels: Indices, groups: Indices, images: Indices, values: Numbers) -> Answers:
    """From a data set's labels and groups, and these images' logits or confusion matrices."""
    if values.ndim == 2:
        return Classified(images, groups[images], labels[images], values)
    return Segmented(images, groups[images], values)
