"""Meeting a wish such as "find at least 95% of the melanomas" with a threshold."""

from dataclasses import replace
from math import ceil, log
from typing import NamedTuple

from paretoscope.engine.data.info import counted, some
from paretoscope.engine.errors import UserError
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.answers import Classified
from paretoscope.engine.results.scores.deciding import Threshold, threshold_for
from paretoscope.engine.results.scores.held_out import decided, threshold_of
from paretoscope.engine.results.scores.intervals import exact
from paretoscope.engine.search.objectives import read_number


class Wish(NamedTuple):
    name: str
    """Of the class."""
    sensitivity: float

    @classmethod
    def read(cls, text: str) -> "Wish":
        name, equals, share = text.rpartition("=")
        if not equals:
            raise UserError(f"Cannot read the wish {text!r}. Write it like melanoma=95%.")
        return cls(name, read_number(share))


class Met(NamedTuple):
    """A wish, and a model's held-out answers under the threshold for it."""

    model: Model
    answers: Classified
    threshold: Threshold

    @property
    def name(self) -> str:
        return self.model.info.classes[self.threshold.label]

    def rates(self) -> str:
        found, cleared = map(self.answers.estimate, ("sensitivity", "specificity"))
        return f"{found} sensitivity for {self.name} at {cleared} specificity"

    def in_words(self) -> str:
        rule = threshold_in_words(self.model, self.threshold)
        return f"{rule} On {self.model.basis} images that gives {self.rates()}."

    def document(self) -> dict[str, object]:
        rates = {n: self.answers.estimate(n).model_dump() for n in ("sensitivity", "specificity")}
        return {"class": self.name, "threshold": self.threshold.model_dump(), **rates}

    def warning(self) -> str:
        """Empty if the images support the wish."""
        wanted, found = self.threshold.wanted, self.answers.estimate("sensitivity")
        # Images of one patient or specimen are one case.
        cases = len(set(self.answers.groups[self.answers.truth == self.threshold.label].tolist()))
        if wanted < 1 and cases >= cases_for(wanted):
            if not found.interval or found.interval[0] >= wanted:
                return ""
            return (
                f"On new images it may find as few as {found.interval[0]:.0%}. "
                f"To be sure of {wanted:.0%}, ask for more than that."
            )
        least = (exact(1, cases).interval or (0, 1))[0]
        takes = "no number of cases proves 100%"
        if wanted < 1:
            takes = f"{100 * wanted:g}% takes about {counted(cases_for(wanted), 'case')}, all found"
        return (
            f"The {self.model.basis} images are too few to support this wish: even {cases} of "
            f"{cases} cases of {self.name} found can mean as little as {least:.0%}, and {takes}."
        )


def cases_for(sensitivity: float) -> int:
    """So many cases, all found, would come about only one time in twenty with any less."""
    return ceil(log(0.05) / log(sensitivity))


def meet(model: Model, wish: Wish) -> Met:
    classes = model.info.classes
    if model.info.task != "classify":
        raise UserError("Thresholds are for classes of whole images. For masks, limit `missed`.")
    if wish.name not in classes:
        raise UserError(f"There is no class {wish.name!r}. Choose from {some(classes, 20)}.")
    if not 0 < wish.sensitivity <= 1:
        raise UserError("Give the share to find as a number from 0 to 1, such as 0.95 or 95%.")
    answers, label = decided(model), classes.index(wish.name)
    assert isinstance(answers, Classified)
    if len(set((answers.truth == label).tolist())) < 2:
        raise UserError(
            f"A threshold needs {model.basis} images both of {wish.name} and of another class. "
            f"Add some, or cross-validate model {model.id}."
        )
    threshold = threshold_for(answers.probabilities, answers.truth, label, wish.sensitivity)
    return Met(model, replace(answers, rule=answers.rule._replace(threshold=threshold)), threshold)


def standing(model: Model) -> Met | None:
    """The wish that the model's threshold was set for."""
    now = threshold_of(model)
    return meet(model, Wish(model.info.classes[now.label], now.wanted)) if now else None


def set_threshold(model: Model, threshold: Threshold | None) -> None:
    """For evaluation, prediction and export from now on."""
    # The reason for a pick under a wish quotes what its threshold gave.
    outdated = {"reason": ""} if threshold_of(model) not in (None, threshold) else {}
    dossiers.update(model.id, threshold=threshold and threshold.model_dump(), **outdated)


def threshold_in_words(model: Model, threshold: Threshold) -> str:
    name = model.info.classes[threshold.label]
    return (
        f"It answers {name} from a probability of {100 * threshold.value:.3g}% on, to find "
        f"{100 * threshold.wanted:g}% of the cases."
    )
