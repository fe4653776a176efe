"""How much work one training is, and how a published method's stages train their designs."""

from math import ceil, prod

from paretoscope.engine.data.info import SOURCE, DataInfo
from paretoscope.engine.results.model import Model
from paretoscope.engine.search.methods.stages import Stage
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.design import Choices, Design
from paretoscope.engine.spaces.registry import read_design
from paretoscope.engine.training import segmenting
from paretoscope.engine.training.recipe import VALIDATION_IMAGES, Recipe, needs_balance, recipe_for

FEWEST_CHECKS, MOST_CHECKS = 5, 12
"""Of a training that the quick budget cuts short, which may not even fill an epoch."""
MOST_HASTE = 30


def choices_of(settings: Settings) -> Choices:
    return Choices(settings.side, settings.skips, settings.backbone)


def own_workload(info: DataInfo) -> tuple[float, float]:
    """Our own recipe's batch, and the validation set, each in images of the data's own size."""
    return batch_images(recipe_for(info, "none", "accuracy"), info), validation_images(info)


def batch_images(recipe: Recipe, info: DataInfo) -> float:
    """A training batch, in images of the data's own size."""
    if info.task == "classify":
        return min(recipe.batch, info.splits["train"])
    side = min(recipe.crop, *info.size) if recipe.crop else segmenting.CROP
    return recipe.batch * min(1, side**2 / prod(info.size))


def validation_images(info: DataInfo, most: int | None = None) -> float:
    count = min(info.splits["val"], most or VALIDATION_IMAGES)
    if info.task == "classify":
        return count
    return min(count, segmenting.VALIDATION_PIXELS / prod(info.size))


def published_work(
    settings: Settings, stage: Stage, design: Design, flops: int, info: DataInfo
) -> tuple[Recipe, int]:
    """For a design of these `flops`."""
    training, published = stage.training, settings.published
    assert training
    assert published
    crop = published.sizes[settings.budget or "quick"].crop
    quick = settings.budget == "quick"
    # Normalised over one crop, each source gets statistics of its own, which no model can keep.
    mixed = info.task == "segment" and SOURCE in info.columns
    recipe = design.trained_by(training.recipe).model_copy(
        update={
            "batch": (quick and training.quick_batch) or training.recipe.batch,
            "flips": settings.flips,
            "balance": needs_balance(str(settings.metric)),
            "validation": settings.validation,
            "crop": crop and crop * choices_of(settings).shrink(info),
            "quartered": mixed,
        }
    )
    last = stage == settings.stages[-1]
    asked = settings.final_epochs if last else settings.epochs
    epoch = recipe.epoch(info)
    whole = steps = epoch * (asked or training.epochs)
    if quick and not asked:
        affordable = training.flops / (3 * flops * batch_images(recipe, info))
        allowed = min(training.images / recipe.batch, affordable) * (2 if mixed and not last else 1)
        steps = max(1, round(min(whole, allowed)))
    if not last:
        steps = min(steps, settings.steps or steps)
    every, alpha_rate = epoch, recipe.head_rate
    if steps < whole:
        every = ceil(steps / min(max(steps // epoch, FEWEST_CHECKS), MOST_CHECKS))
    if steps < whole and stage.space == "supernet":
        # At the paper's rate, a short search would leave every probability near a sixth.
        alpha_rate *= min(whole / steps, MOST_HASTE)
    checks = last or recipe.keep_best or (design.is_model and settings.measures("potential"))
    changes = {"check_every": every if checks else None, "head_rate": alpha_rate}
    return recipe.model_copy(update=changes), steps


def longer_recipe(model: Model) -> Recipe:
    """Its own; but a published method's candidate goes on as that method's pick would."""
    settings, design = model.settings, read_design(model.design)
    if not settings.published:
        return Recipe.model_validate(model.recipe)
    return published_work(settings, settings.stages[-1], design, model.flops, model.info)[0]
