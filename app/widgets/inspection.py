"""The views of Inspect."""

import streamlit as st

from paretoscope.app.figures.cell import cell_graph
from paretoscope.app.figures.confusion import confusion_matrix
from paretoscope.app.widgets.baselines import train_button
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.curves import learning_curves
from paretoscope.app.widgets.pictures import show, strip
from paretoscope.app.widgets.settings_form import carry_cell
from paretoscope.app.widgets.text import friendly_errors, plain, progress_bar, table
from paretoscope.engine.data.pictures import class_colour
from paretoscope.engine.results.evaluating import Evaluation, evaluate
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import read_curve, read_model, read_run
from paretoscope.engine.search.objectives import METRICS
from paretoscope.engine.spaces.channel_groups import NAMES
from paretoscope.engine.training.curves import Curve

LISTED = 200
"""The most images to choose among."""


@st.cache_resource(max_entries=4, show_spinner="Loading the model")
def inspector_of(model_id: int) -> Inspector:
    return Inspector(read_model(model_id))


@st.cache_data(max_entries=32, show_spinner="Running the model on the validation images")
def _confusion(model_id: int) -> list[list[int]]:
    counts: list[list[int]] = inspector_of(model_id).confusion().tolist()
    return counts


def _image_field(inspector: Inspector) -> int:
    return st.selectbox(
        "Validation image",
        inspector.sample(LISTED),
        format_func=inspector.caption,
        key=f"image_{inspector.data.info.id}",
        persist_state="session",
    )


def answers(inspector: Inspector) -> None:
    st.caption("Validation images of every class, each with the model's answer and confidence.")
    chosen = inspector.sample(24)
    with st.container(horizontal=True):
        for i, (label, answer, confidence) in zip(chosen, inspector.answers(chosen), strict=True):
            with st.container(width=116, gap=None):
                show(inspector.picture(i), 116)
                verdict = "✓" if answer == label else "**✗**"
                truth = "" if answer == label else f"  \n**labelled {plain(label)}**"
                st.caption(f"{verdict} {plain(answer)} ({confidence:.0%}){truth}")


def overlays(inspector: Inspector) -> None:
    classes = inspector.data.info.classes
    left, right = st.columns(2)
    with left:
        result = inspector.segmentation(_image_field(inspector))
    label = right.selectbox("Errors of the class", range(len(classes)), 1, classes.__getitem__)
    pictures = (*result.overlays(), result.errors(label))
    titles = ("The labels", "The model's answer", "Blue: missed. Red: falsely marked.")
    for column, picture, title in zip(st.columns(3), pictures, titles, strict=True):
        with column:
            show(picture, 768, title, fill=True)
    swatches = (
        f':color[■]{{foreground="{class_colour(number)}"}} {plain(name)}'
        for number, name in enumerate(classes)
        if number
    )
    st.caption(f"{' '.join(swatches)} · left clear: {plain(classes[0])}")
    if result.partial:
        st.caption("This is the middle of a larger image.")


def confusion(inspector: Inspector) -> None:
    unit = "images" if inspector.data.info.task == "classify" else "pixels"
    st.caption(f"Validation {unit}, by label and answer. The diagonal holds the right answers.")
    figure = confusion_matrix(_confusion(inspector.model.id), inspector.data.info.classes)
    chart(figure, "confusion")


def feature_maps(inspector: Inspector) -> None:
    left, right = st.columns([1, 3])
    with left:
        image = _image_field(inspector)
        layers = inspector.feature_maps(image)
        layer = st.selectbox("Layer", range(len(layers)), format_func=lambda i: layers[i].title)
        show(inspector.picture(image, for_maps=True), 256, fill=True)
    with right:
        st.caption("Each square is one channel of the layer: bright where it responds most.")
        with st.container(horizontal=True, gap="xsmall"):
            for picture in layers[layer].maps:
                show(picture, 96 if inspector.data.info.task == "classify" else 180)


def beside_hand_set(inspector: Inspector) -> None:
    """For a model of `channel-groups`."""
    model = inspector.model
    run = read_run(model.run_id)
    hand_set = next((each.model for each in run.baselines if each.name == "hand-set"), None)
    if hand_set is None:
        if any(each.active and "hand-set" in each.settings.baselines for each in run.baseline_runs):
            st.info("The network with the hand-set split is being trained. Monitor shows how far.")
        else:
            st.write("To compare feature maps, the hand-set split must first be trained.")
            train_button("Train the hand-set split", run, ["hand-set"])
        return
    name = st.segmented_control("Layer", NAMES.values(), default=NAMES[3], required=True)
    chosen = inspector.sample(8)
    strip("Validation images", (inspector.picture(i) for i in chosen), 112)
    for title, each in (("Hand-set", inspector_of(hand_set.id)), ("Searched", inspector)):
        means = (layer.mean for i in chosen for layer in each.feature_maps(i) if layer.name == name)
        strip(f"{title} {each.model.summary}: the mean of the layer's maps", means, 112)


def cell(inspector: Inspector) -> None:
    """For a model of `single-path`."""
    st.caption("Each node sums its two operations, and the output joins the four nodes.")
    with st.container(width=800):
        chart(cell_graph(inspector.model.design["edges"]), "cell")
    if st.button("Carry this cell to other images"):
        carry_cell(inspector.model.id)


def curves(inspector: Inspector) -> None:
    model = inspector.model
    curve = Curve(f"Model {model.id}", read_curve(model.id))
    learning_curves([curve], str(model.settings.metric), "own")


def test_score(inspector: Inspector) -> None:
    st.markdown(
        "The search never saw the test images, so they give a fair score. That holds only while "
        "you do not choose by it: **settle on a model first**. Each look is recorded."
    )
    results: dict[int, Evaluation] = st.session_state.setdefault("evaluations", {})
    model = inspector.model
    if model.id not in results and st.button("Score on the test images", type="primary"):
        with friendly_errors(), progress_bar() as progress:
            results[model.id] = evaluate(model, progress=progress)
            st.rerun()
    if result := results.get(model.id):
        for column, name in zip(st.columns(len(result.metrics)), result.metrics, strict=True):
            with column.container(border=True, gap=None):
                st.metric(f"Test {METRICS[name]}", f"{result.metrics[name]:.1%}")
                st.caption(result.span(name))
        st.caption(
            f"With 95% intervals, on {result.images:,} test images. "
            f"Looks at them so far: {result.looks}."
        )
        if result.sources:
            table(*result.source_table())
        chart(confusion_matrix(result.confusion, result.classes), "test_confusion")
