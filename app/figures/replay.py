"""What `replay.js` needs to play a search, in the dashboard and in the report."""

from collections.abc import Mapping, Sequence

from paretoscope.app.figures.front import Scene, front_in_3d
from paretoscope.app.figures.panels import small_address
from paretoscope.app.figures.style import Figure
from paretoscope.engine.data.pictures import class_colour
from paretoscope.engine.results.model import DROPPED, Model
from paretoscope.engine.results.reading import RunView
from paretoscope.engine.results.replaying import frames

PICTURE_SIDES = {"classify": 192, "segment": 480}


def replay(run: RunView, selected: Model | None = None) -> Figure:
    """Every pick is worked out here, so that the browser only has to look it up."""
    scene, info = Scene.of(run, selected=selected, pick_title="The pick"), run.info
    tinted = enumerate(info.classes) if info.task == "segment" else ()
    return {
        "run": run.id,
        "task": info.task,
        "key": [(class_colour(number), name) for number, name in tinted if number],
        "figure": front_in_3d(scene),
        "selected": selected and selected.id,
        "drawn": [model.id for model in run.charted],
        "models": {model.id: _facts(model, scene) for model in scene.extent},
        "frames": [
            frame._asdict() | {"front": _ids(frame.front), "picks": _ids(frame.picks)}
            for frame in frames(run)
        ],
    }


def _ids(models: Sequence[Model]) -> list[int]:
    return [model.id for model in models]


def _facts(model: Model, scene: Scene) -> Mapping[str, object]:
    return {
        "place": scene.place(model),
        "generation": model.generation,
        "label": scene.labels[model],
        "title": model.title,
        "score": model.score,
        "basis": model.basis,
        "costs": model.costs,
    }


def pictures(model: Model) -> Figure:
    """What the replay shows of one model: pictures, or the reason why there are none."""
    from paretoscope.engine.results.exhibits import exhibits

    if not model.usable:
        return {"pictures": [], "note": f"It {DROPPED}"}
    side = PICTURE_SIDES[model.info.task]
    shown = [e._asdict() | {"picture": small_address(e.picture, side)} for e in exhibits(model)]
    return {"pictures": shown, "note": ""}
