"""Ranking members by dominance, then by how alone they stand."""

from collections.abc import Sequence

import moocore
import numpy as np

from paretoscope.engine.strategies.protocol import Member

LARGEST_FRONT = 100


def ranked(members: Sequence[Member]) -> list[Member]:
    """Best first, in NSGA-II's crowded order. Ties go to the earlier member."""
    if not members:
        return []
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

    points = np.array([member.objectives for member in members])
    ranks = moocore.pareto_rank(points)
    crowding = np.empty(len(members))
    for rank in np.unique(ranks):
        crowding[ranks == rank] = calc_crowding_distance(points[ranks == rank])
    return [members[i] for i in np.lexsort((-crowding, ranks))]


def undominated(members: Sequence[Member]) -> list[Member]:
    if not members:
        return []
    kept = moocore.is_nondominated([member.objectives for member in members])
    return [member for member, keep in zip(members, kept, strict=True) if keep]


def joined(front: Sequence[Member], member: Member) -> list[Member]:
    """The front with one more. Past `LARGEST_FRONT`, it loses the member whose neighbours by
    error are closest, so that a run's state, stored with every result, does not grow with it."""
    members = undominated([*front, member])
    if len(members) > LARGEST_FRONT:
        ordered = sorted(members, key=lambda each: each.objectives)
        errors = np.array([each.objectives[0] for each in ordered])
        members.remove(ordered[1 + (errors[2:] - errors[:-2]).argmin()])
    return members


def spread[Item](ordered: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of them, evenly from the first to the last."""
    places = np.linspace(0, len(ordered) - 1, min(count, len(ordered))).round().astype(int)
    return [ordered[place] for place in places]
