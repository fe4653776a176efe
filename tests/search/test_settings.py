import pytest

from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import in_words, read_limits
from paretoscope.engine.search.settings import Settings

from drawing import info_of


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"minutes": 0}, "minutes cannot be 0"),
        ({"minutes": float("nan")}, "minutes cannot be nan"),
        ({"minutes": 1, "generations": 2}, "not in both"),
        ({"population": 1}, "population cannot be 1"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"method": "train"}, "no method 'train'"),
        ({"flips": "yes"}, "flips cannot be 'yes'"),
        ({"objectives": ["error", "speed"]}, "no objective 'speed'"),
        ({"objectives": ["flops", "params"]}, "one of them the error"),
        ({"objectives": ["error", "error"]}, "two or three"),
        ({"objectives": ["error", "missed"]}, "which class"),
        ({"missed_class": "z"}, "no class 'z'"),
        ({"metric": "loss"}, "no metric 'loss'"),
        ({"method": "adamo"}, "adamo segments images, but .* auto, channel-groups"),
        ({"space": "unet"}, "space unet segments images"),
        ({"space": "supernet"}, "no space 'supernet'"),
        ({"strategy": "tlbo"}, "real numbers .* space tvcae alone"),
        ({"method": "ga-cnn", "space": "tvcae"}, "layers of a list, so .* ga-cnn alone"),
        ({"space": "ga-cnn", "strategy": "single-path"}, "by gradients"),
        ({"space": "ga-cnn", "strategy": "guided"}, "hands weights .* compact or unet alone"),
        ({"method": "random", "pretrained": "download"}, "pretrained belongs"),
        ({"budget": "paper"}, "for the published methods"),
        ({"epochs": 3}, "for the published methods"),
        ({"theta": 0}, "theta belongs to the strategy moead"),
        ({"strategy": "moead", "theta": "large"}, "theta cannot be 'large'"),
        ({"method": "tvcae", "noise": 0}, "noise belongs"),
    ],
)
def test_a_fault_is_named(given, cause):
    with pytest.raises(UserError, match=cause):
        Settings.of(**given).suited_to(info_of())


@pytest.mark.parametrize(
    ("task", "counts", "metric"),
    [
        ("classify", (50, 60, 100), "accuracy"),
        ("classify", (27, 73), "balanced_accuracy"),
        ("classify", (100, 100, 100, 5), "balanced_accuracy"),
        ("segment", (93, 7), "f1"),
    ],
)
def test_guessing_cannot_win_the_default_metric(task, counts, metric):
    assert Settings().suited_to(info_of(task, counts=counts)).metric == metric


def test_the_error_comes_first_and_the_budget_has_a_default():
    settings = Settings(objectives=("flops", "error")).suited_to(info_of())
    assert (settings.objectives, settings.minutes) == (("error", "flops"), 2)


def test_limits_are_read_as_people_write_them():
    texts = ["flops=5e6", "flops = 2M", "params=50k", "error=5%", "latency=.5"]
    assert read_limits(texts) == {"flops": 2e6, "params": 5e4, "error": 0.05, "latency": 0.5}


@pytest.mark.parametrize(
    "text", ["flops", "flops=", "flops=-1", "flops=0", "flops=1,5", "flops=1e999", "error=5", "x=1"]
)
def test_an_unclear_limit_is_refused(text):
    with pytest.raises(UserError):
        read_limits([text])


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("flops", 1_874_000, "1.87 MFLOPs"),
        ("flops", 999_900, "1 MFLOPs"),
        ("params", 12_340, "12.3 k parameters"),
        ("params", 86, "86 parameters"),
        ("latency", 1500, "1500 ms"),
        ("error", 0.0421, "4.2%"),
    ],
)
def test_values_in_words(name, value, words):
    assert in_words(name, value) == words


@pytest.mark.parametrize(
    ("given", "space", "strategy"),
    [
        ({"space": "ga-cnn"}, "ga-cnn", "nsga2"),
        ({"method": "random", "space": "tvcae"}, "tvcae", "random"),
        ({"method": "tvcae"}, "autoencoder", "tlbo"),
        ({"method": "single-path", "strategy": "moead"}, "single-path", "moead"),
        ({"method": "adamo", "space": "channel-groups"}, "channel-groups", "moead"),
    ],
)
def test_a_space_brings_its_stages_and_a_method_its_strategy(given, space, strategy):
    search = Settings(**given).suited_to(info_of()).stages[0]
    assert (search.space, search.strategy) == (space, strategy)


def test_a_published_method_has_its_papers_objectives_and_sizes():
    settings = Settings(method="adamo", budget="paper").suited_to(info_of("segment"))
    assert settings.objectives == ("error", "flops", "potential")
    assert (settings.population, settings.generations, settings.minutes) == (20, 10, None)
    assert Settings(method="single-path").suited_to(info_of()).metric == "balanced_accuracy"
