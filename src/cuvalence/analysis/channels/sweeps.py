"""Tables that hold several sweeps in the same columns, one after another or interleaved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.models import shipped_model
from cuvalence.prepare.axis import L3_ENERGY, covers_edge
from cuvalence.readers.names import REPEAT, SIGNALS, Quantity
from cuvalence.readers.scans import Channel, Scan

REVERSAL = 5.0  # eV that the energy must turn back; less is jitter
FEWEST_POINTS = 10
COMPARED = (L3_ENERGY - 9, L3_ENERGY + 33)  # eV
L3_REACH = 4.0  # eV either side, within which the states differ most
BLOCK = 0.8  # eV; averages that still show a change in a white line
AGREEMENT = 4.0  # standard deviations
WHOLE = 0.9  # the share of a range, or of the points, that counts as all


@dataclass(frozen=True)
class Sweep:
    points: np.ndarray
    label: str
    subject: str  # the part of the label that is not a mere count of repeats


def sweeps_of(energy: np.ndarray, columns: Sequence[Channel]) -> tuple[list[Sweep], set[Channel]]:
    """The sweeps if there are several, and those of `columns` that label them."""
    points = np.flatnonzero(np.isfinite(energy))
    steps = np.diff(energy[points])
    if (steps > 0).all() or (steps < 0).all():
        return [], set()
    columns = [c for c in columns if c.values.ndim == 1 and c.quantity not in SIGNALS]
    parts = _one_after_another(energy, points)
    if len(parts) < 2:
        parts = [points]
        for column in columns[:50]:
            parts = _interleaved(energy, parts, column) or parts
        parts = [sweep for part in parts for sweep in _in_turn(energy, part)]
    if sum(covers_edge(energy[part]) for part in parts) < 2:
        return [], set()
    labelling = [column for column in columns if _is_label(column, parts)]
    sweeps = []
    for part in parts:
        texts = {column: _label(column, part[len(part) // 2]) for column in labelling}
        subject = [text for column, text in texts.items() if not REPEAT.search(column.words)]
        sweeps.append(Sweep(part, " ".join(texts.values()).strip(), " ".join(subject)))
    return sweeps, set(labelling)


def _one_after_another(energy: np.ndarray, points: np.ndarray) -> list[np.ndarray]:
    """Split where the energy turns, be it to fly back or to sweep down again."""
    values = energy[points].tolist()
    turns, extreme, direction = [0], 0, 0.0
    for index, value in enumerate(values):
        moved = value - values[extreme]
        if moved * direction > 0:
            extreme = index
        elif abs(moved) > REVERSAL:
            # The points of a fly-back, or the repeat of a turning point, begin the next sweep.
            if direction and extreme + 1 - turns[-1] >= FEWEST_POINTS:
                turns.append(extreme + 1)
            extreme, direction = index, moved
    parts = [points[start:stop] for start, stop in pairwise([*turns, len(points)])]
    jumps = np.abs(np.diff(energy[points])) > REVERSAL
    return [points] if jumps.mean() > 0.3 else parts  # shuffled, or sorted by something else


def _interleaved(energy: np.ndarray, parts: list[np.ndarray], column: Channel) -> list[np.ndarray]:
    """The parts split by the column's values, if each value has a whole sweep."""
    found = []
    for part in parts:
        _, first, kinds = np.unique(column.values[part], return_index=True, return_inverse=True)
        groups = np.split(part[np.argsort(kinds, kind="stable")], np.cumsum(np.bincount(kinds)))
        # A total, or a mistyped label, belongs to no sweep.
        groups = [groups[i] for i in np.argsort(first) if len(groups[i]) >= FEWEST_POINTS]
        if sum(map(len, groups)) < WHOLE * len(part):
            return []
        # Words name samples, which may have energies of their own. Numbers might be anything.
        least = 0 if column.values.dtype == object else WHOLE * len(np.unique(energy[part]))
        if not all(covers_edge(energy[g]) and len(np.unique(energy[g])) >= least for g in groups):
            return []
        found += groups
    return found


def _in_turn(energy: np.ndarray, points: np.ndarray) -> list[np.ndarray]:
    """Where each energy comes equally often, its first points, its second points and so on."""
    starts = np.flatnonzero(np.diff(energy[points], prepend=np.nan))
    sizes = np.diff(starts, append=len(points))
    usual = int(np.median(sizes))
    if usual < 2 or np.mean(sizes == usual) < WHOLE or len(starts) < FEWEST_POINTS:
        return [points]
    return [points[starts[sizes == usual] + turn] for turn in range(usual)]


def _is_label(column: Channel, parts: list[np.ndarray]) -> bool:
    is_steady = all((column.values[p[1:-1]] == column.values[p[len(p) // 2]]).all() for p in parts)
    return is_steady and len({column.values[p[len(p) // 2]] for p in parts}) > 1


def _label(column: Channel, point: int) -> str:
    value = column.values[point]
    if isinstance(value, str):
        return value
    name, _, units = column.name.replace("[", "(").partition("(")
    return f"{name.strip()} {value:.10g} {units.strip(' )]') or column.units}".strip()


def as_channels(
    scan: Scan, energy: Channel, columns: Sequence[Channel], sweeps: Sequence[Sweep]
) -> Scan | None:
    """A long table whose labels name the detectors, I0 among them, with a column for each."""
    if not sweeps or len(columns) != 1 or columns[0].values.ndim != 1:
        return None
    channels = [Channel(sweep.label, columns[0].values[sweep.points]) for sweep in sweeps]
    first, *others = (energy.values[sweep.points] for sweep in sweeps)
    has_i0 = any(channel.quantity is Quantity.I0 for channel in channels)
    if not has_i0 or not all(np.array_equal(first, other) for other in others):
        return None
    return Scan(scan.name, [replace(energy, values=first), *channels], notes=scan.notes)


def separated(spectrum: Spectrum, sweeps: Sequence[Sweep], shift: float) -> list[Spectrum]:
    """Sweeps of one subject are averaged if they agree within their noise; others stay apart."""
    is_labelled = len({sweep.label for sweep in sweeps}) == len(sweeps)
    subjects: dict[str, list[Spectrum]] = {}
    for number, sweep in enumerate(sweeps, 1):
        label = sweep.label if is_labelled else f"{sweep.label} sweep {number}"
        part = replace(
            spectrum,
            energy=spectrum.energy[sweep.points],
            intensity=spectrum.intensity[..., sweep.points],
            name=f"{spectrum.name} {label}".strip(),
        )
        subjects.setdefault(sweep.subject, []).append(part)
    found = []
    for subject, parts in subjects.items():
        mean = _mean_of_repeats(parts, shift)
        found += [replace(mean, name=f"{spectrum.name} {subject}".strip())] if mean else parts
    return found


def _mean_of_repeats(parts: list[Spectrum], shift: float) -> Spectrum | None:
    """None unless they agree. A last sweep that was stopped early is left out."""
    longest = max(np.ptp(part.energy) for part in parts)
    whole = parts if np.ptp(parts[-1].energy) > WHOLE * longest else parts[:-1]
    if len(whole) < 2 or any(np.ptp(part.energy) <= WHOLE * longest for part in whole):
        return None
    low, high = max(p.energy.min() for p in whole), min(p.energy.max() for p in whole)
    energy = np.unique(whole[0].energy)
    energy = energy[(energy >= low) & (energy <= high)]
    repeats = np.array([_resampled(part, energy) for part in whole])
    if not all(_agree(energy + shift, repeats[:, row]) for row in range(repeats.shape[1])):
        return None
    mean = repeats.mean(axis=0).reshape(*whole[0].intensity.shape[:-1], -1)
    note = f"{len(whole)} sweeps averaged" + "; a short one left out" * (len(whole) < len(parts))
    return replace(whole[0], energy=energy, intensity=mean, notes=(*whole[0].notes, note))


def _resampled(sweep: Spectrum, energy: np.ndarray) -> np.ndarray:
    order = np.argsort(sweep.energy, kind="stable")
    own, rows = sweep.energy[order], np.atleast_2d(sweep.intensity)[:, order]
    return np.array([np.interp(energy, own, row) for row in rows])


def _agree(energy: np.ndarray, repeats: np.ndarray) -> bool:
    """Whether each is the mean, but for its scale and a straight line, which change no answer."""
    kept = (energy > COMPARED[0]) & (energy < COMPARED[1]) & np.isfinite(repeats).all(axis=0)
    if kept.sum() < 2 * FEWEST_POINTS:
        return False
    energy, repeats = energy[kept], repeats[:, kept] / (np.abs(repeats[:, kept]).max() or 1)
    design = np.column_stack([np.ones_like(energy), energy - L3_ENERGY, repeats.mean(axis=0)])
    basis = np.linalg.qr(design)[0]
    differences = repeats - repeats @ basis @ basis.T
    # A slow change hides in each sweep's noise, but shows between the early and the late ones.
    trend = np.linspace(-1, 1, len(repeats)) @ differences
    differences = np.vstack([differences, trend])
    noise = _noise(energy, differences)
    in_l3 = np.abs(energy - L3_ENERGY) < L3_REACH
    if not in_l3.any() or not _is_noise(energy[in_l3] // BLOCK, (differences / noise)[:, in_l3]):
        return False
    # A change of state shows soonest along the states' own edges.
    edges = np.array([shipped_model().typical_edge(formula, energy) for formula in STANDARDS])
    edges -= edges @ basis @ basis.T
    scatter = np.sqrt(np.square(noise) @ np.square(edges).T)
    return bool((np.abs(differences @ edges.T) <= AGREEMENT * scatter).all())


def _noise(energy: np.ndarray, differences: np.ndarray) -> np.ndarray:
    """The standard deviation at each point: counting noise is larger on the white line."""
    variance = np.pad(np.square(np.diff(differences, 2)) / 6, ((0, 0), (1, 1)), "edge")
    usual = np.percentile(variance, 80, axis=1, keepdims=True) / 1.64 + 1e-12  # 1.64: chi-square's
    _, block = np.unique(energy // BLOCK, return_inverse=True)
    local = np.bincount(block, (variance / usual).mean(axis=0)) / np.bincount(block)
    # Less its own scatter, and capped: on a coarse axis a real difference is rough too.
    local /= 1 + 2 / np.sqrt(np.bincount(block) * (len(differences) - 2))
    return np.sqrt(usual * local.clip(1, 8)[block])


def _is_noise(block: np.ndarray, deviations: np.ndarray) -> bool:
    starts = np.flatnonzero(np.diff(block, prepend=-1))
    sums = np.add.reduceat(deviations, starts, axis=1)
    chi_square = (np.square(sums) / np.diff(starts, append=len(block))).mean(axis=1)
    variance = 2 / (9 * len(starts))  # of its cube root, which is nearly Gaussian
    return bool((np.cbrt(chi_square) < 1 + AGREEMENT * np.sqrt(variance)).all())
