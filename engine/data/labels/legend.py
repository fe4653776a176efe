"""Which label each mask value stands for. It is settled over the whole set, never a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from paretoscope.engine.data import limits
from paretoscope.engine.data.info import Finding, note, some
from paretoscope.engine.data.labels.masks import COLOUR, Survey, rgb_of, text_of
from paretoscope.engine.data.labels.thresholding import Codes, is_blurred, levels, paints, purified
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

_FEW = 32
"""More distinct values than this are not taken for classes without asking."""


@dataclass
class Legend:
    codes: Codes
    """Every code in the set, ascending."""
    levels: Codes
    """The code that each one counts as, or -1 for unlabelled."""
    unlabelled_value: str | None = None
    palette: dict[int, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def values(self) -> list[int]:
        return [int(level) for level in np.unique(self.levels) if level >= 0]


def read_legend(surveys: Sequence[Survey], names: Sequence[str], options: DataOptions) -> Legend:
    """The legend of masks whose values came with no names. `names` are their images'."""
    palette = _shared_palette(surveys)
    codes, places = np.unique(np.concatenate([s.codes for s in surveys]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([s.counts for s in surveys])).astype(np.int64)
    inner = np.bincount(places, np.concatenate([s.inner for s in surveys])).astype(np.int64)
    legend = Legend(codes, np.maximum(codes, -1), palette=palette)
    lossy = any(survey.lossy for survey in surveys)
    painted = any(survey.painted for survey in surveys)
    busiest = names[int(np.argmax([len(survey.codes) for survey in surveys]))]

    if options.mask_values == "objects":
        legend.levels = np.where(codes > 0, 255, legend.levels)
        legend.palette = {}
    elif options.mask_values is None and (lossy or is_blurred(codes, counts, inner)):
        snapped = paints(codes, counts, inner, painted)
        painted = painted or snapped is not None
        snapped = levels(codes, counts, inner) if snapped is None else snapped
        if snapped is None:
            raise no_mask(busiest, len(codes))
        legend.levels, legend.palette = purified(snapped) if lossy else snapped, {}
        if not painted and not np.array_equal(snapped, codes):
            cause = "were saved as JPEG" if lossy else "have blurred edges"
            values = some([text_of(value) for value in legend.values()])
            legend.findings.append(
                note(f"The masks {cause}, so they were thresholded to the nearest of {values}.")
            )
    else:
        _read_exact(legend, surveys, busiest, options)
    if painted:
        legend.findings.append(
            note("The masks are painted over the images: each colour is a class, the rest is 0.")
        )
    if codes[0] < 0:
        legend.unlabelled_value = legend.unlabelled_value or str(codes[0])
    if legend.unlabelled_value:
        legend.findings.append(
            note(f"Mask value {legend.unlabelled_value} is unlabelled: not trained on or scored.")
        )
    return legend


def no_mask(image: str, values: int) -> UserError:
    return UserError(
        f"The masks hold {values:,} different values and look like photographs or instance "
        f"numbers, not like classes: see that of {image}. A mask has one flat value or colour a "
        "class. Give the right folder with --masks, use --mask-values objects for instance "
        "numbers, or --task classify if there are no masks."
    )


def _shared_palette(surveys: Sequence[Survey]) -> dict[int, str]:
    """Indices are the values if they mean one colour throughout; else the colours become so."""
    pairs = {
        (int(index), int(colour))
        for survey in surveys
        if survey.colours is not None
        for index, colour in zip(survey.codes, survey.colours, strict=True)
    }
    palette = dict(pairs)
    plain = {int(code) for s in surveys if s.colours is None for code in s.codes}
    greys = all(colour < COLOUR for colour in palette.values())
    distinct = len(set(palette.values())) == len(palette)
    if len(palette) == len(pairs) and plain <= set(palette) and not (greys and distinct and plain):
        return {i: "#{:02x}{:02x}{:02x}".format(*rgb_of(np.array([c]))[0]) for i, c in pairs}
    for survey in surveys:
        if survey.colours is not None:
            survey.codes, survey.colours = survey.colours, None
    return {}


def _read_exact(
    legend: Legend, surveys: Sequence[Survey], busiest: str, options: DataOptions
) -> None:
    codes = legend.codes[legend.codes >= 0]
    marks = set(codes.tolist()) - {0}
    one_a_file = all((survey.codes > 0).sum() <= 1 for survey in surveys)
    if options.mask_values is None and len(marks) > 1 and marks <= {1, 255, 65535} and one_a_file:
        legend.levels = np.where(legend.codes > 0, 255 if 255 in marks else 1, legend.levels)
        values = " and ".join(map(str, sorted(marks)))
        legend.findings.append(note(f"Masks mark with {values}; these were read as one class."))
        return
    if len(codes) > 2 and codes[-1] == 255 and codes[-2] <= max(_FEW, len(codes)):
        legend.levels[-1], legend.unlabelled_value = -1, "255"
    count = len(legend.values())
    if count > limits.MASK_CLASSES or (
        options.mask_values is None and (count > _FEW or _numbers_objects(surveys))
    ):
        choices = {"objects": "every value but 0 is one object of the same class"}
        if count <= limits.MASK_CLASSES:
            choices["classes"] = f"there really are {count} classes"
        raise Question(
            f"The masks hold {count:,} different values (see that of {busiest}). They look like "
            "instance numbers, one an object, and not like classes.",
            "mask_values",
            choices,
        )


def _numbers_objects(surveys: Sequence[Survey]) -> bool:
    """Whether each mask counts up from 1 without a gap, and to a number of its own."""
    marks = [np.sort(survey.codes[survey.codes > 0]) for survey in surveys]
    lengths = {len(values) for values in marks}
    gapless = all(values[-1] == len(values) for values in marks if len(values))
    return gapless and max(lengths) >= 6 and len(lengths) >= 3
