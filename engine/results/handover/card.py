"""The model card: what an exported model is, how good, and how to run it."""

import re
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from paretoscope.engine.results.handover.timing import footprints
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.scores.assessing import validate
from paretoscope.engine.results.scores.evaluating import last_evaluation, why_untested
from paretoscope.engine.results.scores.wishes import threshold_in_words

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]|:(?=//)|(?<=www)\.|@")


def _as_text(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def model_card(model: Model, gap: float) -> str:
    """As Markdown. It names no file of the user's, and takes no look at the test images."""
    templates = Environment(
        loader=PackageLoader("paretoscope.assets", "."),
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    held_out = validate(model)
    return templates.get_template("card.md.jinja").render(
        model=model,
        info=model.info,
        held_out=held_out,
        tested=last_evaluation(model),
        untested=why_untested(model),
        threshold=held_out.threshold and threshold_in_words(model, held_out.threshold),
        footprint=footprints([model])[model],
        gap=gap,
        version=version("paretoscope"),
    )
