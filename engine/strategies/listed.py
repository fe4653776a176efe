"""Work that is known in advance: the warm-up, and the training that ends a search."""

from collections.abc import Sequence

from paretoscope.engine.strategies.protocol import Genome, Member, Problem, Proposal, Strategy
from paretoscope.engine.strategies.selection import spread, undominated


class Listed(Strategy):
    """Proposes a fixed list, as one generation. Its population is all that came of it."""

    proposals: list[Proposal]

    def ask(self, problem: Problem) -> Proposal | None:
        if self.asked == len(self.proposals):
            return None
        self.asked += 1
        return self.proposals[self.asked - 1]

    def tell(self, ticket: int, member: Member | None) -> None:
        if member:
            self.population.append(member)

    def parents(self) -> set[int]:
        return super().parents() | {
            each.parent for each in self.proposals if each.parent is not None
        }


def idle() -> Listed:
    return Listed(size=1, proposals=[])


def alike(genomes: Sequence[Genome], parent: int | None = None) -> Listed:
    """Train each of the genomes with an equal share of the budget."""
    share = 1 / len(genomes)
    proposals = [
        Proposal(genome=each, generation=0, share=share, parent=parent) for each in genomes
    ]
    return Listed(size=len(proposals), proposals=proposals)


def longer(champion: Member, members: Sequence[Member], count: int) -> Listed:
    """Train the champion further with half of the budget, and with the other half up to `count`
    members of the front, spread evenly along it. Those of less error get more."""
    front = [member for member in undominated(members) if member != champion]
    front.sort(key=lambda member: member.objectives)
    chosen = (champion, *spread(front, count))
    weights = [0.6**rank for rank in range(len(chosen) - 1)]
    weights.insert(0, sum(weights) or 1)
    proposals = [
        Proposal(genome=each.genome, generation=0, share=weight / sum(weights), parent=each.number)
        for each, weight in zip(chosen, weights, strict=True)
    ]
    return Listed(size=len(proposals), proposals=proposals)
