"""The strategies that a search may name."""

from paretoscope.engine.strategies.genetic import Genetic
from paretoscope.engine.strategies.guided import Guided
from paretoscope.engine.strategies.moead import Moead
from paretoscope.engine.strategies.nsga2 import Nsga2
from paretoscope.engine.strategies.protocol import Strategy
from paretoscope.engine.strategies.random_search import RandomSearch
from paretoscope.engine.strategies.swarm import Swarm
from paretoscope.engine.strategies.tlbo import Tlbo

STRATEGIES: dict[str, type[Strategy]] = {
    "guided": Guided,
    "nsga2": Nsga2,
    "random": RandomSearch,
    "moead": Moead,
    "genetic": Genetic,
    "tlbo": Tlbo,
    "swarm": Swarm,
}
