"""Teaching–learning optimisation over genomes of different lengths, as in TVCAE."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from paretoscope.engine.strategies.batched import Batched, loss, newcomer
from paretoscope.engine.strategies.layered import Layers, layers_of, moved
from paretoscope.engine.strategies.protocol import Genome, Member, Problem


class Tlbo(Batched):
    """One objective. A generation is two batches: the teacher phase, then the learner phase.
    A slot's member gives way only to a better one, and never changes its number of layers."""

    def trials_in(self, generation: int) -> int:
        return 2 * self.size if generation else self.size

    def batch_size(self) -> int:
        return self.size

    def breed(self, problem: Problem, rng: Generator) -> list[Genome]:
        layers = {i: layers_of(problem, each.genome) for i, each in enumerate(self.slots) if each}
        losses = [loss(member) for member in self.slots]
        teacher, mean = layers[losses.index(min(losses))], class_mean(list(layers.values()))
        teaching = self.start // self.size % 2

        def move(i: int) -> Layers:
            others = [j for j in layers if j != i] or [i]
            pair: list[int] = rng.choice(others, 2, replace=len(others) < 2).tolist()
            if teaching:
                return taught(layers[i], teacher, mean, layers[pair[0]], rng)
            better, worse = sorted(pair, key=losses.__getitem__)
            best = min(i, better, key=losses.__getitem__)
            shared = min(len(layers[j]) for j in (i, better, worse))
            return learnt(layers[i], layers[best][:shared], layers[worse][:shared], rng)

        return [
            moved(problem, member.genome, partial(move, i))
            if member
            else newcomer(problem, self.population, rng)
            for i, member in enumerate(self.slots)
        ]

    def absorb(self, results: list[Member | None]) -> None:
        self.slots = [min(pair, key=loss) for pair in zip(self.slots, results, strict=True)]


def class_mean(everyone: Sequence[Layers]) -> Layers:
    """Each layer's mean, over those that have the layer."""
    depths = range(max(map(len, everyone)))
    return np.array([np.mean([x[k] for x in everyone if len(x) > k], axis=0) for k in depths])


def taught(own: Layers, teacher: Layers, mean: Layers, peer: Layers, rng: Generator) -> Layers:
    """X + r₁(T − F·M) + r₂(T − Xⱼ). A layer that the peer lacks goes without the last term, and
    one that the teacher lacks stays."""
    r1, r2 = rng.random((2, *own.shape))
    factor, new = rng.integers(1, 3), own.copy()
    n = min(len(own), len(teacher))
    new[:n] += r1[:n] * (teacher[:n] - factor * mean[:n])
    n = min(n, len(peer))
    new[:n] += r2[:n] * (teacher[:n] - peer[:n])
    return new


def learnt(own: Layers, best: Layers, worst: Layers, rng: Generator) -> Layers:
    """X + r₁(best − X) + r₂(X − worst), on the layers that all share. The rest stay."""
    r1, r2 = rng.random((2, *own.shape))
    n, new = min(len(own), len(best), len(worst)), own.copy()
    new[:n] += r1[:n] * (best[:n] - own[:n]) + r2[:n] * (own[:n] - worst[:n])
    return new
