"""The views of Inspect that show images and the network."""

import streamlit as st

from paretoscope.app.figures.anatomy import network, part_in_words
from paretoscope.app.figures.cell import cell_graph
from paretoscope.app.figures.panels import panels
from paretoscope.app.widgets.baselines import train_button
from paretoscope.app.widgets.chart import chart
from paretoscope.app.widgets.curves import learning_curves
from paretoscope.app.widgets.pictures import show, strip, swatches
from paretoscope.app.widgets.settings_form import carry_cell
from paretoscope.app.widgets.text import plain, table
from paretoscope.engine.results.anatomy import parts_of
from paretoscope.engine.results.handover.timing import footprints
from paretoscope.engine.results.inspecting import Answer, Inspector
from paretoscope.engine.results.probing import MOST_MAPS
from paretoscope.engine.results.reading import read_curve, read_model, read_run
from paretoscope.engine.results.scores.assessing import validate
from paretoscope.engine.spaces.published.channel_groups import NAMES
from paretoscope.engine.training.curves import Curve

LISTED = 200
"""The most images to choose among."""
SHOWN = 24
CARD = 144
"""Pixels across."""


def inspector_of(model_id: int) -> Inspector:
    return Inspector(read_model(model_id))


def _image_field(inspector: Inspector) -> int:
    return st.selectbox(
        f"{inspector.model.basis.capitalize()} image",
        inspector.sample(LISTED),
        format_func=inspector.caption,
        key=f"image_{inspector.model.run_id}",
        persist_state="session",
    )


def answer_card(inspector: Inspector, answer: Answer) -> None:
    with st.container(width=CARD, gap=None):
        show(inspector.picture(answer.image), CARD)
        right = answer.said == answer.label
        truth = "" if right else f"  \n**labelled {plain(answer.label)}**"
        verdict = f"{'✓' if right else '**✗**'} {plain(answer.said)} ({answer.confidence:.0%})"
        st.caption(verdict + truth, help=plain(inspector.data.name(answer.image)))


def answers(inspector: Inspector) -> None:
    st.caption("Held-out images of every class, each with the model's answer and confidence.")
    said = inspector.answers()
    with st.container(horizontal=True):
        for i in inspector.sample(SHOWN):
            answer_card(inspector, said[i])


def mistakes(inspector: Inspector) -> None:
    wrong = inspector.mistakes()
    st.caption(
        f"It is wrong on {len(wrong):,} of {len(inspector.images):,} held-out images. The most "
        "confident mistakes come first: some may be wrong labels."
    )
    with st.container(horizontal=True):
        for answer in wrong[:SHOWN]:
            answer_card(inspector, answer)


def evidence(inspector: Inspector) -> None:
    classes, (left, right) = inspector.data.info.classes, st.columns([1, 3])
    with left:
        image = _image_field(inspector)
        answer, layers = inspector.answers()[image], inspector.feature_maps(image)
        name = st.selectbox("Evidence for", classes, classes.index(answer.said))
        places = range(len(layers))
        layer = st.selectbox(
            "In layer", places, None, lambda i: layers[i].title, placeholder="Auto"
        )
    with right:
        st.caption(
            "Orange marks the places that speak for the class (Grad-CAM). It is a coarse hint. "
            "Beware if it falls on rulers, text or edges."
        )
        heated = inspector.evidence(image, classes.index(name), layer)
        said = f"Answered {answer.said} ({answer.confidence:.0%})"
        with st.container(horizontal=True):
            show(inspector.picture(image), 340, said)
            show(heated, 340, f"Evidence for {name}")


def overlays(inspector: Inspector) -> None:
    classes, metric = inspector.data.info.classes, str(inspector.model.settings.metric)
    scores = validate(inspector.model)
    worst = {each.image: each.metrics[metric] for each in scores.per_image[:LISTED]}
    left, middle, right = st.columns([2, 1, 1])
    image = left.selectbox(
        "Image, worst first",
        worst,
        format_func=lambda i: f"{inspector.caption(i)} ({worst[i]:.1%} {scores.title(metric)})",
    )
    label = middle.selectbox("Class", range(len(classes)), 1, classes.__getitem__)
    opacity = right.slider("Opacity", 0, 100, 60, 5, "%d%%") / 100
    result = inspector.segmentation(image, label)
    truth, answer = result.overlays(opacity)
    pictures = {
        "The labels": truth,
        "The model's answer": answer,
        "Blue: missed. Red: falsely marked.": result.errors(label, min(1, opacity / 0.6)),
        f"The probability of {classes[label]}: white is certain": result.chances,
    }
    chart(panels(pictures, str(image)), "overlays")
    swatches(classes)
    st.caption(
        "Drag over a picture to zoom in, and double-click to zoom out."
        + " This is the middle of a larger image." * result.partial
    )


def feature_maps(inspector: Inspector) -> None:
    left, right = st.columns([1, 3])
    with left:
        image = _image_field(inspector)
        every = st.toggle("Also the layers inside each block")
        layers, first = inspector.feature_maps(image, every=every), 0
        layer = st.selectbox("Layer", range(len(layers)), format_func=lambda i: layers[i].title)
        if (count := layers[layer].channels) > MOST_MAPS:
            firsts = range(0, count, MOST_MAPS)
            first = st.selectbox("Maps", firsts, 0, lambda n: f"From number {n + 1}")
        show(inspector.picture(image, for_maps=True), 256, fill=True)
    with right:
        st.caption("Each square is one channel of the layer: bright where it responds most.")
        with st.container(horizontal=True, gap="xsmall"):
            for picture in inspector.feature_maps(image, layer, first, every)[layer].maps:
                show(picture, 96 if inspector.data.info.task == "classify" else 180)


def layers(inspector: Inspector) -> None:
    model, parts = inspector.model, parts_of(inspector.model)
    st.caption(
        "Each slab is a layer, with the channels, height and width that it puts out. "
        f"Exported, on one core of this computer: {footprints([model])[model]}."
    )
    chart(network(parts), "network")
    table(("Layer", "Output", "Computation", "Size"), map(part_in_words, parts))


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
