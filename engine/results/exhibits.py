"""A few pictures that show an audience what a model does. All of a run's models get the same."""

from typing import NamedTuple

from paretoscope.engine.data.pictures import Picture
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.model import Model

ANSWERS = 6


class Exhibit(NamedTuple):
    picture: Picture
    caption: str
    """It holds class names, and no file's name."""
    wrong: bool = False


def exhibits(model: Model) -> list[Exhibit]:
    """Held-out images with its answers; for masks, one image's labels and its answer."""
    inspector = Inspector(model)
    if model.info.task == "segment":
        truth, found = inspector.segmentation(inspector.images[0]).overlays()
        return [Exhibit(truth, "The labels"), Exhibit(found, "The model's answer")]
    said, shown = inspector.answers(), []
    for image in inspector.sample(ANSWERS):
        answer = said[image]
        wrong = answer.said != answer.label
        caption = f"✗ {answer.said}, labelled {answer.label}" if wrong else f"✓ {answer.said}"
        shown.append(Exhibit(inspector.picture(image), caption, wrong))
    return shown
