from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn import metrics

from paretoscope.engine.results.scores.answers import Classified, Segmented
from paretoscope.engine.results.scores.assessing import assess, roc
from paretoscope.engine.results.scores.deciding import Rule, temperature_for, threshold_for
from paretoscope.engine.results.scores.intervals import exact
from paretoscope.engine.results.scores.wishes import cases_for
from paretoscope.engine.training.metrics import confusion

from drawing import info_of

seeds = st.integers(0, 10**6)


def classified(rng, count=90, classes=3, group=1, spread=0.0):
    """The true class's logit leads by 1, and by a further amount that a group shares."""
    images = np.arange(count)
    truth, groups = images // group % classes, images // group
    logits = rng.normal(size=(count, classes))
    logits[images, truth] += 1 + spread * rng.normal(size=count)[groups]
    return Classified(images, groups, truth, logits)


def assessed(answers, task):
    info = info_of(task)
    model = SimpleNamespace(id=1, info=info, settings=SimpleNamespace(metric="iou"))
    return assess(model, SimpleNamespace(info=info, name=str), answers)


@given(seeds)
def test_a_classifiers_scores_are_scikit_learns(seed):
    answers = classified(np.random.default_rng(seed))
    scores, pair = assessed(answers, "classify"), (answers.truth, answers.predicted)
    assert scores.metrics == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(*pair),
            "balanced_accuracy": metrics.balanced_accuracy_score(*pair),
            "f1": metrics.f1_score(*pair, average="macro"),
            "iou": metrics.jaccard_score(*pair, average="macro"),
            "auc": metrics.roc_auc_score(answers.truth, answers.probabilities, multi_class="ovr"),
        }
    )
    assert scores.confusion == metrics.confusion_matrix(*pair).tolist()
    each, (case, said) = scores.per_class[1], (part == 1 for part in pair)
    assert {name: rate.value for name, rate in each.rates.items()} == pytest.approx(
        {
            "sensitivity": metrics.recall_score(case, said),
            "specificity": metrics.recall_score(~case, ~said),
            "precision": metrics.precision_score(case, said),
        }
    )
    found = binomtest(int((case & said).sum()), int(case.sum())).proportion_ci()
    assert each.rates["sensitivity"].interval == pytest.approx(tuple(found))
    chances = answers.probabilities[:, 1].round(1)
    curve = metrics.roc_curve(case, chances, drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc(chances, case), np.transpose(curve), atol=1e-12)


def test_a_segmenters_scores_are_scikit_learns_and_leave_out_unlabelled_pixels():
    rng = np.random.default_rng(0)
    truth = rng.choice(np.array([0, 1, 2, 255], np.uint8), (6, 400))
    said = np.where((rng.random(truth.shape) < 0.6) & (truth < 3), truth, rng.integers(3, size=400))
    counts = np.array([confusion(*pair, 3) for pair in zip(truth, said, strict=True)])
    scores = assessed(Segmented(np.arange(6), np.arange(6), counts), "segment")

    pair = truth[truth < 3], said[truth < 3]
    for name, score in (("f1", metrics.f1_score), ("iou", metrics.jaccard_score)):
        assert scores.metrics[name] == pytest.approx(score(*pair, average="macro"))
        each = [one.rates[name].value for one in scores.per_class]
        assert each == pytest.approx(score(*pair, average=None))
    worst, *rest = scores.per_image
    own = [part[worst.image][truth[worst.image] < 3] for part in (truth, said)]
    assert worst.metrics["iou"] == pytest.approx(metrics.jaccard_score(*own, average="macro"))
    assert worst.metrics["iou"] <= min(each.metrics["iou"] for each in rest)
    assert worst.predicted_fractions == pytest.approx(np.bincount(own[1]) / len(own[1]))


def covered(draw, truth, metric, times=400):
    rng = np.random.default_rng(1)
    intervals = [draw(rng).estimate(metric).interval for _ in range(times)]
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("metric", ["accuracy", "f1", "auc"])
@pytest.mark.parametrize(("group", "spread"), [(1, 0), (6, 1)])
def test_a_classifiers_intervals_cover_about_95_times_in_100(metric, group, spread):
    def draw(rng):
        return classified(rng, 48 if group == 1 else 144, 2, group, spread)

    deviation = (2 + spread**2) ** 0.5  # of the true logit's lead
    truth = norm.cdf((2**0.5 if metric == "auc" else 1) / deviation)
    assert 0.93 <= covered(draw, truth, metric) <= 0.99


@pytest.mark.parametrize("images", [6, 25])
def test_a_segmenters_intervals_cover_about_95_times_in_100(images):
    def draw(rng, count=images):
        area = rng.integers(5000, 30_000, count)
        found = (area * rng.beta(16, 4, count)).astype(int)
        false = ((100_000 - area) * rng.beta(3, 60, count)).astype(int)
        counts = np.array([[100_000 - area - false, false], [area - found, found]])
        return Segmented(np.arange(count), np.arange(count), counts.transpose(2, 0, 1))

    truth = draw(np.random.default_rng(0), 100_000).scores["f1"]
    assert 0.92 <= covered(draw, truth, "f1") <= 0.98


def test_what_few_cases_prove():
    assert exact(1, 10).interval == pytest.approx((0.6915, 1), abs=1e-4)
    assert cases_for(0.95) == 59


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 4))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    assert temperature_for(3 * logits, truth) == pytest.approx(3, rel=0.05)


@given(seeds, st.floats(0.05, 1))
def test_a_threshold_finds_enough_with_the_fewest_false_alarms(seed, wanted):
    answers = classified(np.random.default_rng(seed))
    chances, case = answers.probabilities, answers.truth == 2
    said = Rule(1, threshold_for(chances, answers.truth, 2, wanted)).answers(chances) == 2
    alarms, found, _ = metrics.roc_curve(case, chances[:, 2], drop_intermediate=False)
    assert said[case].mean() >= wanted - 1e-9
    assert said[~case].mean() == pytest.approx(alarms[found >= wanted - 1e-9].min())
