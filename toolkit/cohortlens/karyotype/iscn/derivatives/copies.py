"""Changes in copy number along the genome, as step functions, which are cheap to add."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

# A position, and how far the change in copies rises there.
Rise = tuple[int, int]
# The order of the rises does not matter, so profiles are added by joining them.
Profile = tuple[Rise, ...]


def run(start: int, stop: int, copies: int) -> Profile:
    return (start, copies), (stop, -copies)


def scaled(profile: Profile, factor: int) -> Profile:
    return tuple((position, rise * factor) for position, rise in profile)


def within(profile: Profile, start: int, stop: int) -> Profile:
    """The same changes from `start` up to `stop`, and none elsewhere."""
    return tuple((min(max(position, start), stop), rise) for position, rise in profile)


def sure_signs(least: Sequence[Rise], most: Sequence[Rise]) -> tuple[int, int]:
    """The masks of the bands where a change between these bounds must be a loss, or a gain."""
    below, above = _signs(most)
    return below, above if least == most else _signs(least)[1]


def _signs(profile: Sequence[Rise]) -> tuple[int, int]:
    if not profile:
        return 0, 0
    below = above = level = previous = 0
    for position, rise in sorted(profile):
        if level and position != previous:
            if level < 0:
                below |= (1 << position) - (1 << previous)
            else:
                above |= (1 << position) - (1 << previous)
        level += rise
        previous = position
    return below, above


def envelope(profiles: list[Profile]) -> tuple[Profile, Profile]:
    """The least and the greatest change in each band, over several readings."""
    if len(profiles) == 1:
        return profiles[0], profiles[0]
    distinct = set(profiles)
    positions = sorted({position for profile in distinct for position, _ in profile})
    levels = []
    for profile in distinct:
        rises = dict.fromkeys(positions, 0)
        for position, rise in profile:
            rises[position] += rise
        levels.append(accumulate(rises.values()))
    columns = list(zip(*levels, strict=True))
    return _from_levels(positions, map(min, columns)), _from_levels(positions, map(max, columns))


def _from_levels(positions: list[int], levels: Iterable[int]) -> Profile:
    steps = zip(positions, pairwise((0, *levels)), strict=True)
    return tuple((position, now - before) for position, (before, now) in steps if now != before)
