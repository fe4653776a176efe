"""The views of Choose that weigh models against each other."""

from collections.abc import Sequence

import streamlit as st

from paretoscope.app.figures.anatomy import network, parallel
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.model_actions import folds_form
from paretoscope.app.widgets.models import model_table
from paretoscope.app.widgets.pictures import show, swatches
from paretoscope.app.widgets.text import plain, progress_bar
from paretoscope.engine.results.choosing import Pick
from paretoscope.engine.results.handover.timing import footprints
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.reading import RunView, kept_models
from paretoscope.engine.results.scores.doubting import Doubt, doubt
from paretoscope.engine.results.scores.held_out import held_out
from paretoscope.engine.results.scores.wishes import Wish

MOST_BESIDE = 4


@st.cache_resource(max_entries=16, show_spinner="Working out how sure these scores are")
def _doubt(ids: tuple[int, ...], wish: Wish | None, _models: Sequence[Model]) -> Doubt:
    return doubt(_models, wish)


def how_sure(picked: Pick, wish: Wish | None) -> None:
    front = picked.front
    doubted = _doubt(tuple(model.id for model in front), wish, front)
    cheapest = doubted.cheapest
    if cheapest != doubted.best:
        st.info(
            f"Model {cheapest.id} is the cheapest that cannot be told from the best, model "
            f"{doubted.best.id}. It has {cheapest.costs}."
        )
    if doubted.warning:
        st.warning(plain(doubted.warning))
    if (doubted.warning or (picked.met and picked.met.warning())) and not cheapest.cross_validated:
        folds_form(picked.model)
    estimates = [doubted.estimates[model] for model in front]
    more = {"95% interval": [each.span for each in estimates]}
    if wish:
        title = f"Specificity at {100 * wish.sensitivity:g}% sensitivity"
        more = {title: [str(each) for each in estimates]}
    more["Level with the best"] = ["yes" if model in doubted.level else "no" for model in front]
    model_table(front, more=more)


def side_by_side(run: RunView, first: Sequence[Model]) -> None:
    from paretoscope.app.widgets.inspection import answer_card, inspector_of
    from paretoscope.engine.results.anatomy import parts_of
    from paretoscope.engine.results.inspecting import shared_images

    kept = (model for model in kept_models() if model.info.id == run.info.id)
    offered = {model.id: model for model in (*first, *run.notable, *kept)}
    chosen = st.multiselect(
        "Models to compare",
        offered,
        list(offered)[:2],
        lambda key: f"{offered[key].title}: {offered[key].score}",
        max_selections=MOST_BESIDE,
        help="This run's, and any that you keep of the same images.",
    )
    if len(chosen) < 2:
        st.caption("Choose two to four models.")
        return
    models, inspectors = [offered[key] for key in chosen], [inspector_of(key) for key in chosen]
    with progress_bar() as progress:
        measured = footprints(models, progress)
    for column, model in zip(st.columns(len(models), border=True), models, strict=True):
        metric = str(model.settings.metric)
        lines = (
            f"{model.score} on {model.basis} ({held_out(model).estimate(metric).span})",
            model.costs,
            f"Exported: {measured[model]}",
            model.summary,
        )
        column.markdown("  \n".join((f"**{plain(model.title)}**", *map(plain, lines))))
    if run.info.task == "classify":
        st.caption("The same held-out images, first those on which the models disagree.")
        images = shared_images(inspectors, 8)
        for each in inspectors:
            answers = each.answers()
            st.markdown(f"**{plain(each.model.title)}**")
            with st.container(horizontal=True):
                for i in images:
                    answer_card(each, answers[i])
    else:
        images = shared_images(inspectors, 200)
        image = st.selectbox("Image", images, format_func=inspectors[0].caption)
        overlays = [each.segmentation(image).overlays() for each in inspectors]
        pictures = (overlays[0][0], *(answer for _, answer in overlays))
        titles = ("The labels", *(model.title for model in models))
        for column, picture, title in zip(st.columns(len(titles)), pictures, titles, strict=True):
            with column:
                show(picture, 512, title, fill=True)
        swatches(run.info.classes)
    for model in models:
        st.markdown(f"**The layers of m{plain(model.title[1:])}**")
        chart(network(parts_of(model), 280), f"network_{model.id}")


def genes(run: RunView) -> None:
    from paretoscope.engine.results.anatomy import genes_of

    st.caption(
        "Each line is a model, from its genes to its objectives: blue for little error, orange "
        "for much. Drag along an axis to follow only the lines that pass there."
    )
    models = run.front if st.toggle("Only the front") else run.charted
    chart(parallel(models, genes_of(models)), f"genes_{run.id}")
