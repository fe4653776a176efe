"""The five published methods. docs/methods.md says which figures here are ours."""

from paretoscope.engine.search.methods.stages import (
    Example,
    Method,
    Paper,
    Published,
    Size,
    Stage,
    Training,
)
from paretoscope.engine.training.recipe import Recipe


def _recipe(batch: int, rate: float, **more: object) -> Recipe:
    """Adam at a constant rate on plain cross-entropy, unless told otherwise."""
    plain = {"optimiser": "Adam", "schedule": "constant", "decay": 0, "smoothing": 0}
    return Recipe.model_validate(plain | more | {"batch": batch, "rate": rate})


def _adamo() -> Method:
    # A design's genes replace the optimiser and the rate. These are the baseline's.
    recipe = _recipe(1, 1e-3, keep_best=True)
    search = Stage("Evolving", "moead", 0.6, "adamo", Training(recipe, 80, 96, 1.5e11))
    last = Training(recipe, 900, 3200, 2e12)
    return Method(
        "AdaMo-ECNAS",
        "Evolves a U-Net together with its training, for F1, cost, and room to improve.",
        search,
        objectives=("error", "flops", "potential"),
        published=Published(
            Paper("AdaMo-ECNAS", "adaptive multi-objective evolutionary search for segmentation"),
            Example("synthetic-grains", 2),
            {"quick": Size(6, 3, 336, 8, 80), "paper": Size(20, 10, None, crop=1024)},
            Stage("Training the pick", "best-pbi", 0.4, "adamo", last),
            search,
            pace=0.6,
        ),
    )


def _channel_groups() -> Method:
    brief = Training(_recipe(128, 0.01, portion=0.1), 5, 6000, 4e11)
    search = Stage("Evolving", "nsga2", 0.55, "channel-groups", brief)
    last = Training(_recipe(128, 0.01, schedule="steps"), 100, 72_000, 3e12)
    return Method(
        "Channel groups",
        "Splits a light network's channels among three kinds of convolution, by NSGA-II.",
        search,
        objectives=("error", "flops"),
        published=Published(
            Paper("NSGA2-AMFCGO", "multi-scale feature channel grouping by NSGA-II"),
            Example("synthetic-cells", 2),
            {"quick": Size(6, 3, 32, 2000), "paper": Size(20, 20, 32)},
            Stage("Training the pick", "preferred", 0.45, "channel-groups", last),
            search,
            (search._replace(strategy="accuracy-only", aim=("error",)),),
            pace=0.8,
        ),
    )


def _single_path() -> Method:
    recipe = _recipe(8, 1e-3, optimiser="SGD", momentum=0.9, decay=3e-4, head_rate=1e-3)
    cosine = recipe.model_copy(update={"schedule": "cosine", "lowest": 0.1})
    training = Training(cosine, 50, 1600, 1e12)
    search = Stage("Searching for a cell", "single-path", 0.35, "supernet", training, ("loss",))
    stacked = _recipe(5, 1e-3, decay=3e-5, schedule="cosine")
    last = Training(stacked, 120, 4000, 5e11, 16)
    return Method(
        "Single path",
        "Learns one cell by gradients, computing one operation an edge, and then stacks it.",
        search,
        metric="balanced_accuracy",
        published=Published(
            Paper("SPA-NAS", "single-path activation search for skin lesions"),
            Example("synthetic-cells", 3),
            {"quick": Size(6, 3, 16, 500), "paper": Size(20, 20, 224)},
            Stage("Stacking the cell", "sweep", 0.65, "single-path", last, ("late_error", "flops")),
            Stage("Evolving", "", 0.35, "single-path", Training(stacked, 10, 320, 4e10, 16)),
            (search._replace(strategy="all-paths"),),
            pace=0.3,
        ),
    )


def _ga_cnn() -> Method:
    brief = Training(_recipe(64, 1e-3), 10, 5000, 5e11)
    search = Stage("Evolving", "genetic", 0.6, "ga-cnn", brief, ("unfitness",))
    last = Training(_recipe(64, 1e-3, keep_best=True), 50, 60_000, 3e12)
    return Method(
        "GA-CNN",
        "Grows and prunes a list of layers, by a genetic algorithm that favours few parameters.",
        search,
        published=Published(
            Paper("GA-CNN", "adaptive convolutional networks by an improved genetic algorithm"),
            Example("digits", 1),
            {"quick": Size(6, 4, 32, 1000), "paper": Size(20, 20, 32)},
            Stage("Training the fittest", "fittest", 0.4, "ga-cnn", last),
            search._replace(aim=()),
        ),
    )


def _tvcae() -> Method:
    brief = Training(_recipe(32, 1e-3, reconstruct=True), 5, 1600, 5e11)
    search = Stage("Teaching autoencoders", "tlbo", 0.5, "autoencoder", brief, ("loss",))
    last = Training(_recipe(32, 1e-3, keep_best=True), 100, 16_000, 1.2e12)
    return Method(
        "TVCAE",
        "Finds an autoencoder without labels, by teaching and learning, and stacks its encoder.",
        search,
        published=Published(
            Paper("TVCAE", "variable convolutional autoencoders by teaching–learning"),
            Example("digits", 1),
            {"quick": Size(6, 3, 16, 1000), "paper": Size(20, 20, 32)},
            Stage("Stacking the encoder", "sweep", 0.5, "tvcae", last),
            Stage("Evolving", "", 0.5, "tvcae", brief._replace(recipe=_recipe(32, 1e-3))),
            (
                search._replace(title="Swarming autoencoders", strategy="swarm"),
                search._replace(title="Training the autoencoder", strategy="fixed", share=0.1),
            ),
        ),
    )


PUBLISHED = {
    "adamo": _adamo(),
    "channel-groups": _channel_groups(),
    "single-path": _single_path(),
    "ga-cnn": _ga_cnn(),
    "tvcae": _tvcae(),
}
