"""Putting the report together. It loads nothing from anywhere, and may not."""

import time
from collections.abc import Iterator
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from paretoscope.app.figures.anatomy import network
from paretoscope.app.figures.confusion import confusion_matrix
from paretoscope.app.figures.front import Scene, front_in_2d
from paretoscope.app.figures.panels import small_address
from paretoscope.app.figures.replay import pictures, replay
from paretoscope.app.figures.scores import area_fractions, reliability, roc_curves
from paretoscope.app.figures.style import Figure
from paretoscope.app.report.repeating import commands
from paretoscope.assets import plotly_script, text_of
from paretoscope.engine.data.pictures import class_colour
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent
from paretoscope.engine.results import dossiers
from paretoscope.engine.results.anatomy import parts_of
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.handover.timing import footprints
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.results.scores import evaluating
from paretoscope.engine.results.scores.assessing import Assessment, validate
from paretoscope.engine.results.scores.doubting import doubt
from paretoscope.engine.results.scores.wishes import standing
from paretoscope.engine.strategies.selection import spread

PICTURE_SIDE = 400
MOST_EXHIBITED = 40


def report(
    run: RunView, model: Model | None = None, private: bool = False, progress: Progress = silent
) -> bytes:
    """About `model`, else the run's last pick, else its balanced one. Only if `private` does it
    hold the user's images and file names. Without a test score, it takes a look for one."""
    model, reason = _choice(run, model)
    untested = evaluating.why_untested(model)
    tested = None if untested else evaluating.last_evaluation(model)
    if not (untested or tested):
        tested = evaluating.evaluate(model, progress=progress)
    held_out = validate(model)
    scores, doubted = tested or held_out, doubt(run.front, progress=progress)
    scene = Scene.of(run, pick=model, pick_title="Chosen")
    figures = {
        "flat": front_in_2d(scene, run.settings.objectives[1]),
        "network": network(parts_of(model)),
        **_charts(scores, private),
    }
    templates = Environment(
        loader=PackageLoader("paretoscope.assets", "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html.jinja").render(
        run=run,
        model=model,
        info=run.info,
        reason=reason,
        met=standing(model),
        footprint=footprints([model], progress)[model],
        doubted=doubted,
        tested=tested,
        untested=untested,
        scores=scores,
        private=private,
        pictures=list(_pictures(Inspector(model), held_out)) if private else [],
        class_colour=class_colour,
        commands=commands(run, private),
        figures=figures,
        replay=replay(run, model),
        exhibits=_exhibits(run, model, progress) if private else {},
        plotly=plotly_script().read_text(encoding="utf-8"),
        text_of=text_of,
        version=version("paretoscope"),
        date=time.strftime("%Y-%m-%d"),
    )
    return page.encode(errors="backslashreplace")


def _choice(run: RunView, model: Model | None) -> tuple[Model, str]:
    if model and model not in (*run.models, *run.notable):
        raise UserError(f"Model {model.id} is of run {model.run_id}, not of run {run.id}.")
    if not (model := model or run.last_chosen):
        picked = pick(run)
        return picked.model, picked.reason
    by_hand = f"It was selected by hand: {model.score} on {model.basis} images, with {model.costs}."
    return model, dossiers.read(model.id).reason or by_hand


def _exhibits(run: RunView, model: Model, progress: Progress) -> dict[int, Figure]:
    """The replay's pictures, for the front and the choice."""
    models, shown = dict.fromkeys((model, *spread(run.front, MOST_EXHIBITED))), {}
    for done, each in enumerate(models):
        progress("Running the models on held-out images", done, len(models))
        shown[each.id] = pictures(each)
    return shown


def _charts(scores: Assessment, private: bool) -> dict[str, Figure]:
    charts = {"confusion": confusion_matrix(scores.confusion, scores.classes)}
    if scores.per_image:
        return charts | {"areas": area_fractions(scores, named=private)}
    return charts | {"roc": roc_curves(scores), "reliability": reliability(scores)}


def _pictures(inspector: Inspector, held_out: Assessment) -> Iterator[tuple[str, str]]:
    """Of held-out images, each with its caption."""
    if images := held_out.per_image:
        for place, rank in {
            len(images) - 1: "best",
            len(images) // 2: "median",
            0: "worst",
        }.items():
            each = images[place]
            result = inspector.segmentation(each.image)
            shown = zip(("labels", "the model's answer"), result.overlays(), strict=True)
            yield from (
                (small_address(p, PICTURE_SIDE), f"{each.name} ({rank}): {title}")
                for title, p in shown
            )
        return
    said = inspector.answers()
    for answer in dict.fromkeys(
        (*map(said.__getitem__, inspector.sample(12)), *inspector.mistakes()[:6])
    ):
        caption = (
            f"{inspector.caption(answer.image)}. Answered {answer.said} ({answer.confidence:.0%})"
        )
        yield small_address(inspector.picture(answer.image), PICTURE_SIDE), caption
