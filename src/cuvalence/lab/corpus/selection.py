"""Choose which structures to compute when there is not time for all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from cuvalence.lab.corpus import labels
from cuvalence.lab.corpus.entries import state_class
from cuvalence.lab.corpus.presets import F_BLOCK
from cuvalence.lab.corpus.structures import Candidate

Item = TypeVar("Item")


def select(
    labelled: Iterable[tuple[Candidate, float]], quotas: Mapping[str, int], max_sites: int
) -> list[Candidate]:
    """Fill each state's quota with observed or stable materials first, taking families in turn.

    Within a family, cheap materials and new formulas come first. States alternate in the result,
    so that a run stopped early is balanced too.
    """
    by_state: dict[str, list[Candidate]] = defaultdict(list)
    for candidate, label in labelled:
        by_state[state_class(label)].append(candidate)
    chosen = []
    for state, quota in quotas.items():
        tiers = [[c for c in by_state[str(state)] if c.known == known] for known in (True, False)]
        chosen.append(islice(chain.from_iterable(_ranked(t, max_sites) for t in tiers), quota))
    return list(_in_turn(chosen))


def _ranked(candidates: Sequence[Candidate], max_sites: int) -> Iterator[Candidate]:
    families: dict[str, list[tuple[tuple[int, ...], Candidate]]] = defaultdict(list)
    formulas = set()
    for candidate in candidates:
        if (sites := len(candidate.copper_sites())) <= max_sites:
            composition = candidate.composition
            is_repeat = composition.reduced_formula in formulas
            formulas.add(composition.reduced_formula)
            has_f = any(element.Z in F_BLOCK for element in composition)
            cost = sites, is_repeat, has_f, len(composition)
            families[labels.family(composition)].append((cost, candidate))
    ranked = (sorted(members, key=lambda member: member[0]) for members in families.values())
    return (candidate for _, candidate in _in_turn(ranked))


def _in_turn(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for row in zip_longest(*groups) for item in row if item is not None)
