"""The methods: our own two, and the published ones."""

from paretoscope.engine.search.methods.published import PUBLISHED
from paretoscope.engine.search.methods.stages import Method, Stage

GUIDED = "guided"
WARM_UP = Stage("Warming up", "warm-up", 0)
LONGER = Stage("Training the best for longer", "longer", 0.48)

METHODS = {
    "auto": Method(
        "Automatic",
        "Starts from a ladder of sizes, and spends its time on the children of the best that "
        "promise the most.",
        Stage("Evolving", GUIDED, 0.52),
    ),
    **PUBLISHED,
    "random": Method(
        "Random",
        "Draws designs by lot: the control that shows what a strategy is worth.",
        Stage("Drawing by lot", "random", 0.52),
    ),
}

TRAIN = "train"
"""The method of a run that searches nothing, and only trains one model for longer."""
