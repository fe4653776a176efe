import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from paretoscope.engine.data.info import UNLABELLED
from paretoscope.engine.training import metrics


@given(classes=st.integers(2, 6), seed=st.integers(0, 10**6))
def test_scores_agree_with_scikit_learn(classes, seed):
    rng = np.random.default_rng(seed)
    truth = np.concatenate([np.arange(classes), rng.integers(classes, size=40)])
    chances = rng.integers(1, 5, (len(truth), classes)) + np.eye(classes)[truth]  # with ties
    predicted = chances.argmax(1)
    counts = metrics.confusion(truth, predicted, classes)

    assert (counts == reference.confusion_matrix(truth, predicted)).all()
    assert metrics.scores(counts, "classify") == pytest.approx(
        {
            "accuracy": reference.accuracy_score(truth, predicted),
            "balanced_accuracy": reference.balanced_accuracy_score(truth, predicted),
            "f1": reference.f1_score(truth, predicted, average="macro"),
            "iou": reference.jaccard_score(truth, predicted, average="macro"),
        }
    )
    recalls = reference.recall_score(truth, predicted, average=None)
    assert metrics.class_rates(counts, "sensitivity") == pytest.approx(recalls)
    area = reference.roc_auc_score(np.eye(classes)[truth], chances)
    assert metrics.auc(truth, chances) == pytest.approx(area)


def test_two_class_masks_are_scored_on_the_foreground_of_labelled_pixels():
    truth = np.array([[0, 0, 0, 0, 1, 1, 1, UNLABELLED]], np.uint8)
    predicted = np.array([[0, 0, 0, 1, 1, 0, 0, 1]], np.uint8)
    scores = metrics.scores(metrics.confusion(truth, predicted, 2), "segment")
    assert (scores["f1"], scores["iou"], scores["accuracy"]) == pytest.approx((2 / 5, 1 / 4, 4 / 7))


def test_an_absent_class_makes_no_score_nan():
    truth = np.zeros(4, np.int64)
    assert set(metrics.scores(metrics.confusion(truth, truth, 3), "classify").values()) == {1}
    assert metrics.auc(truth, np.full((4, 3), 1 / 3)) == 0.5


def test_class_255_of_a_classification_is_a_class():
    assert metrics.confusion(np.array([255]), np.array([255]), 300).trace() == 1
