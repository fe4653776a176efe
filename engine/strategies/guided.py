"""Evolution in which children inherit weights, and a surrogate picks which of them to train.

The first generation climbs a ladder of designs. After that, each proposal is the child, or the
further training of a parent, that is expected to add the most hypervolume for its time. The last
part of the time is planned as a whole, and goes to the few designs that should end on the front.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import cast

from numpy.random import Generator, default_rng

from paretoscope.engine.strategies.forecast import Forecast, Guide, Try
from paretoscope.engine.strategies.pacing import FURTHER, LEAP, LEAP_STEPS, Pacing
from paretoscope.engine.strategies.protocol import Genome, Member, Problem, Proposal, Strategy
from paretoscope.engine.strategies.selection import joined, spread

CHILDREN = 12
"""That are weighed for each proposal."""
CROSSOVER = 0.2
FAIR_SHARE = 0.35
"""Of the time, for each family. A few noisy scores must not rule one out."""
MEMORY = 150
"""The most trials that the surrogate learns from."""


class Guided(Strategy):
    """Its population is the front of all that it has trained."""

    pacing: Pacing
    latency: float | None = None
    """The limit on it."""
    seen: list[Try] = []
    pending: dict[int, Try] = {}
    failed: list[Genome] = []
    leaps: int = 0

    def look_at_clock(self, left: float, workers: int) -> None:
        self.pacing.left, self.pacing.workers = left, workers

    def ask(self, problem: Problem) -> Proposal | None:
        forecast = Forecast(cast(Guide, problem), self.seen)
        chosen = self._rung(forecast)
        if self.seen:
            chosen = chosen or self._leap(forecast) or self._finale(forecast)
            chosen = chosen or self._most_promising(forecast)
        if chosen is None:
            return None
        self.pending[self.asked] = chosen
        self.asked += 1
        return Proposal(
            genome=chosen.genome,
            generation=(self.asked - 1) // self.size,
            seconds=chosen.seconds or None,
            parent=chosen.parent,
            relative=next(
                (each.genome for each in self.seen if each.number == chosen.parent), None
            ),
            steps=(chosen.inherited, chosen.steps),
        )

    def tell(self, ticket: int, member: Member | None) -> None:
        tried = self.pending.pop(ticket)
        if member:
            self.learn(member, tried.inherited)
        else:
            self.failed.append(tried.genome)

    def learn(self, member: Member, inherited: float = 0) -> None:
        """Also from a trial that it did not propose."""
        known = member.model_dump(include={"genome", "number"}) | member.measured
        self.seen.append(Try.model_validate(known | {"inherited": inherited}))
        self.population = joined(self.population, member)
        if len(self.seen) > MEMORY:
            kept = {each.number for each in self.population}
            self.seen.remove(min(self.seen, key=lambda each: each.number in kept))

    def parents(self) -> set[int]:
        return super().parents() | {each.number for each in self.seen if each.heritable}

    def rest(self) -> None:
        front = super().parents()
        for each in self.seen:
            each.heritable &= each.number in front

    def _begun(self, guide: Guide, family: str) -> list[Try]:
        tries = (*self.seen, *self.pending.values())
        return [each for each in tries if guide.outlook(each.genome).family == family]

    def _rung(self, forecast: Forecast) -> Try | None:
        """The ladder, and then two long enough trainings of each family that is not on it."""
        guide, pacing = forecast.guide, self.pacing
        first, *others = _by_family(guide, guide.rungs).items()
        wanted: list[tuple[list[Genome], float]] = []
        if self.asked < self.size:
            quick = [rung for rung in first[1] if pacing.affords(forecast.pace(rung), pacing.first)]
            wanted.append((spread(quick or first[1][:1], self.size), pacing.first))
        for family, rungs in others:
            if len(self._begun(guide, family)) < 2:
                quick = [
                    each for each in rungs if pacing.affords(forecast.pace(each), pacing.debut)
                ]
                wanted.append((quick[::-1], pacing.debut))
        for genomes, seconds in wanted:
            for genome in filter(guide.admits, self._allowed(forecast, genomes)):
                for each in pacing.tries(forecast, genome, [seconds]):
                    return each
        return None

    def _leap(self, forecast: Forecast) -> Try | None:
        """The largest rung that there is time for, if it is far larger than the best so far. Small
        steps never get there: each is slower to learn, and so looks like a loss."""
        if self.leaps >= self.pacing.leaps:
            return None
        self.leaps += 1
        guide, seconds = forecast.guide, LEAP * self.pacing.span
        best = guide.outlook(min(self.seen, key=lambda each: each.error).genome).flops
        for rung in self._allowed(forecast, guide.rungs[::-1]):
            if guide.outlook(rung).flops > 3 * best and LEAP_STEPS * forecast.pace(rung) <= seconds:
                return next(self.pacing.tries(forecast, rung, [seconds]), None)
        return None

    def _allowed(self, forecast: Forecast, genomes: Iterable[Genome]) -> Iterator[Genome]:
        guide = forecast.guide
        barred = [*self.failed, *(each.genome for each in self.pending.values())]
        too_slow = [each.genome for each in self.seen if each.latency > (self.latency or inf)]
        for genome in dict.fromkeys(genomes):
            slow = self.latency and (genome in too_slow or forecast.latency(genome) > self.latency)
            if (
                genome not in barred
                and guide.fits(genome)
                and (not slow or genome == guide.rungs[0])
            ):
                yield genome

    def _finale(self, forecast: Forecast) -> Try | None:
        """One of the trainings that make the best use of all the time left. The longest begins
        first, as it has least room. The others go shortest first, to keep the front moving."""
        pacing, pending = self.pacing, list(self.pending.values())
        if not (lengths := pacing.closing):
            return None
        elite, owed = forecast.elite, [max(0, pacing.left - each.due) for each in pending]
        tries = self._candidates(forecast, elite, lengths)
        budget = pacing.workers * pacing.left - sum(owed)
        chosen = sorted(forecast.portfolio(tries, [*elite, *pending], budget), key=forecast.seconds)
        if not chosen:
            return None
        return chosen[-1 if chosen[-1].seconds > max(owed, default=0) else 0]

    def _most_promising(self, forecast: Forecast) -> Try | None:
        guide, pacing, elite = forecast.guide, self.pacing, forecast.elite
        spent = {f: sum(map(forecast.seconds, self._begun(guide, f))) for f in forecast.surrogates}
        starved = min(spent, key=spent.__getitem__)
        own = [each for each in elite if guide.outlook(each.genome).family == starved]
        for parents in [own] * (spent[starved] < FAIR_SHARE * sum(spent.values())) + [elite]:
            if tries := self._candidates(forecast, parents, pacing.lengths):
                gains = forecast.gains(tries, [*elite, *self.pending.values()])
                rates = gains / list(map(forecast.seconds, tries))
                return tries[rates.argmax() if rates.any() else forecast.errors(tries)[0].argmin()]
        return None

    def _candidates(
        self, forecast: Forecast, parents: Sequence[Try], lengths: Sequence[float]
    ) -> list[Try]:
        """The parents themselves, some of their children, and their families' rungs."""
        guide, rng = forecast.guide, default_rng([self.seed, self.asked])
        genomes = [each.genome for each in parents]
        children = [_child(guide, genomes, rng) for _ in range(CHILDREN)]
        rungs = _by_family(guide, guide.rungs)
        ladders = (rung for family in _by_family(guide, genomes) for rung in rungs[family])
        allowed = self._allowed(forecast, (*genomes, *children, *ladders))
        # A design gets no long training before it has been seen to keep a limit on latency.
        timed = [each.genome for each in self.seen]
        brief = [seconds for seconds in lengths if seconds <= self.pacing.lengths[0]]
        offers = (
            (one, brief, 0) if self.latency and one not in timed else (one, lengths, FURTHER)
            for one in allowed
        )
        return [each for offer in offers for each in self.pacing.tries(forecast, *offer)]


def _by_family(guide: Guide, genomes: Iterable[Genome]) -> dict[str, list[Genome]]:
    families: dict[str, list[Genome]] = {}
    for genome in genomes:
        families.setdefault(guide.outlook(genome).family, []).append(genome)
    return families


def _child(guide: Guide, parents: Sequence[Genome], rng: Generator) -> Genome:
    """Most differ from one parent in a gene or two, so that its weights are of use to them."""
    first, second = (parents[i] for i in rng.integers(len(parents), size=2).tolist())
    genome = guide.cross(first, second, rng) if rng.random() < CROSSOVER else first
    mutants, same = (guide.mutate(genome, rng) for _ in range(8)), guide.kinship(first, first)
    return next((each for each in mutants if guide.kinship(first, each) < same), genome)
