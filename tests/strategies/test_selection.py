from itertools import pairwise

from paretoscope.engine.strategies.protocol import Member
from paretoscope.engine.strategies.selection import LARGEST_FRONT, joined


def test_a_front_stops_growing_and_keeps_its_ends():
    front = []
    for number in (*range(0, 300, 2), *range(1, 300, 2)):
        front = joined(front, Member(number=number, genome=(), objectives=(number, -number)))
    numbers = sorted(member.number for member in front)
    assert (len(numbers), numbers[0], numbers[-1]) == (LARGEST_FRONT, 0, 299)
    assert max(b - a for a, b in pairwise(numbers)) <= 6
