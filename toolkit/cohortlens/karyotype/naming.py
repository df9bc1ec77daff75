"""Call a group of features what a cytogeneticist would: +21, −14, del(6q), t(8;14)."""

from collections.abc import Iterable

from cohortlens.errors import InputError
from cohortlens.karyotype.bands import (
    CHROMOSOMES,
    FEATURE_BITS,
    FEATURES,
    GENOME,
    NAMES,
    describe_bands,
    run_mask,
    runs_in,
)
from cohortlens.karyotype.iscn.wording import MINUS, in_iscn_order

# A group is named for a chromosome or an arm once it has this share of its bands.
MOST_OF = 0.8
MOST_NAMES = 4
_BIT_OF = dict(zip(FEATURES, FEATURE_BITS.tolist(), strict=True))


def name_features(features: Iterable[str]) -> str:
    """A short name for features that occur together, such as `Gain_21q22.3` and its neighbours.

    The name is the usual lesion behind such features, not proof of it: two fused bands are called
    a translocation, and the loss of part of an arm a deletion.
    """
    bits = 0
    for feature in features:
        if feature not in _BIT_OF:
            raise InputError(f"'{feature}' is no feature. Features are named like 'Loss_5q31.1'.")
        bits |= 1 << _BIT_OF[feature]
    loss, gain, fusion = (bits >> kind * len(NAMES) & GENOME for kind in range(3))
    lost, gained = _extents(loss), _extents(gain)
    fused = _fused_bands(fusion)
    names = _isochromosomes(lost, gained, fused)
    names += _fusion_names(fused, lost, gained)
    names += _copy_names(lost, MINUS, "del") + _copy_names(gained, "+", "dup")
    if len(names) > MOST_NAMES:
        return f"{', '.join(names[: MOST_NAMES - 1])} and {len(names) - MOST_NAMES + 1} more"
    return ", ".join(names)


def _extents(mask: int) -> dict[str, str]:
    """For each chromosome touched: "" for the whole of it, else the arms, as "p", "q" or "pq"."""
    extents = {}
    for name, (start, centromere, stop) in CHROMOSOMES.items():
        short, long = (
            (mask >> low & (1 << high - low) - 1).bit_count()
            for low, high in ((start, centromere), (centromere, stop))
        )
        if short and long and short + long >= MOST_OF * (stop - start):
            extents[name] = ""
        elif short or long:
            extents[name] = "p" * bool(short) + "q" * bool(long)
    return extents


def _fused_bands(mask: int) -> list[tuple[str, str]]:
    """Each run of fused bands, as its chromosome and its name on that chromosome."""
    return [(run[0], describe_bands(run_mask(*run[1:]))[len(run[0]) :]) for run in runs_in(mask)]


def _isochromosomes(
    lost: dict[str, str], gained: dict[str, str], fused: list[tuple[str, str]]
) -> list[str]:
    """Name them, and take what they explain out of the three collections."""
    names = []
    for chromosome, arm in list(gained.items()):
        if {arm, lost.get(chromosome)} == {"p", "q"}:
            names.append(f"i({chromosome}{arm})")
            del lost[chromosome], gained[chromosome]
            fused[:] = [band for band in fused if band != (chromosome, f"{arm}10")]
    return names


def _fusion_names(
    fused: list[tuple[str, str]], lost: dict[str, str], gained: dict[str, str]
) -> list[str]:
    chromosomes = in_iscn_order(tuple({chromosome for chromosome, _ in fused}))
    if len(fused) == len(chromosomes) == 2:
        return [_exchange(chromosomes, lost, gained)]
    # The ends of a deletion or a duplication need no name of their own.
    rest = [(name, band) for name, band in fused if name not in lost and name not in gained]
    if len(rest) == 2 and len(chromosomes) == 1:
        return [f"inv({chromosomes[0]})"]
    return [f"{chromosome}{band} rearranged" for chromosome, band in rest]


def _exchange(pair: list[str], lost: dict[str, str], gained: dict[str, str]) -> str:
    """Name two joined chromosomes, and take what that explains out of `lost` and `gained`."""
    named = f"({';'.join(pair)})"
    for own, other in (pair, pair[::-1]):
        if lost.get(own) and gained.get(other):
            del lost[own], gained[other]
            return f"der({own})t{named}"
    if all(lost.get(name) for name in pair):
        del lost[pair[0]], lost[pair[1]]
        return f"der{named}"
    return f"t{named}"


def _copy_names(extents: dict[str, str], sign: str, symbol: str) -> list[str]:
    return [
        f"{symbol}({name}{arms if len(arms) == 1 else ''})" if arms else sign + name
        for name, arms in extents.items()
    ]
