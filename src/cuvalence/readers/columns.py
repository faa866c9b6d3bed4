"""Which columns of a table are energy, signal and I0."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from cuvalence.core.errors import AmbiguousInput, InputError
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.prepare.axis import covers_edge, in_ev
from cuvalence.readers.column_names import (
    DERIVED,
    HOUSEKEEPING,
    I0,
    MAYBE_I0,
    NORMALISED,
    RATIO,
    READ_BACK,
    REFERENCE,
    SECOND_CHAMBER,
    SET_POINT,
    SIGNAL,
    TRANSMITTED,
    words_of,
)
from cuvalence.readers.recognise import inverted, shows_copper, upside_down
from cuvalence.readers.sweeps import separated
from cuvalence.readers.tables import ENERGY_NAME, Table

FEW_COLUMNS = 4
BEAM_JITTER = 0.1  # from point to point, as a share; more is a dead channel's noise


@dataclass(frozen=True)
class ColumnChoice:
    """The user's overrides: a name or a number from 1; signals may be several, with commas."""

    energy: str | None = None
    signal: str | None = None
    i0: str | None = None


def spectra_of_tables(tables: Sequence[Table], choice: ColumnChoice) -> list[Spectrum]:
    """A sheet or scan that holds no spectrum is passed over, as long as another holds one."""
    spectra: list[Spectrum] = []
    problem = InputError(
        "no table of numbers; it needs a column of energies and one of intensities"
    )
    for table in tables:
        try:
            spectra += [
                part for found in _Columns(table, choice).spectra() for part in separated(found)
            ]
        except AmbiguousColumns:
            raise
        except InputError as error:
            problem = error
    if not any(covers_edge(spectrum.energy) for spectrum in spectra) and len(spectra) < max(
        len(tables), 1
    ):
        raise problem
    return spectra


class AmbiguousColumns(AmbiguousInput):
    pass


class _Columns:
    def __init__(self, table: Table, choice: ColumnChoice) -> None:
        self.table, self.choice = table, choice
        self.values = table.values.T
        self.words = [words_of(name) for name in table.names]
        filled = np.isfinite(self.values).sum(axis=1)
        self.usable = [int(i) for i in np.flatnonzero(filled >= max(2, filled.max() / 20))]

    def spectra(self) -> list[Spectrum]:
        energies = self._energy_columns()
        if len(energies) == 1:
            return [self._spectrum(energies[0], [i for i in self.usable if i != energies[0]])]
        blocks = zip(energies, [*energies[1:], len(self.values)], strict=True)
        wanted = self._find_all(self.choice.signal) if self.choice.signal else self.usable
        groups = [(a, [i for i in self.usable if a < i < b]) for a, b in blocks]
        return [
            self._spectrum(a, others, True) for a, others in groups if set(others) & set(wanted)
        ]

    def _label(self, index: int) -> str:
        return self.table.names[index] or f"column {index + 1}"

    def _listing(self) -> str:
        shown = [f"{i + 1} {self.table.names[i]!r}".removesuffix(" ''") for i in self.usable[:30]]
        return f"the columns are {', '.join(shown)}{', ...' if len(self.usable) > 30 else ''}"

    def _find(self, wanted: str) -> int:
        wanted = str(wanted).strip()
        names = [name.casefold() for name in self.table.names]
        if wanted.casefold() in names:
            return names.index(wanted.casefold())
        if wanted.isdigit() and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        raise InputError(f"no column {wanted!r}; {self._listing()}")

    def _find_all(self, wanted: str) -> list[int]:
        whole = wanted.casefold() in (name.casefold() for name in self.table.names)
        return [self._find(name) for name in ([wanted] if whole else wanted.split(","))]

    def _matching(self, pattern: re.Pattern[str], among: Sequence[int]) -> list[int]:
        return [i for i in among if pattern.search(self.words[i])]

    def _energy_columns(self) -> list[int]:
        if self.choice.energy:
            return [self._find(self.choice.energy)]
        varying = [
            i for i in self.usable if not _is_counter(self.values[i]) and _varies(self.values[i])
        ]
        named = self._matching(ENERGY_NAME, varying)
        ordered = [i for i in varying if _is_ordered(self.values[i])]
        on_edge = [i for i in varying if covers_edge(in_ev(self.values[i]))]
        for candidates in (
            [i for i in named if i in on_edge and i in ordered],
            [i for i in named if i in on_edge][:1],
            [i for i in ordered if i in on_edge and not HOUSEKEEPING.search(self.words[i])],
            named[:1],
            [i for i in varying[:1] if i == self.usable[0] and (i in ordered or i in on_edge)],
        ):
            if candidates:
                break
        else:
            raise InputError(f"no column of energies; give --energy-column; {self._listing()}")
        # Columns named alike head their own spectra. Other energies are set points and read-backs.
        preferred = [i for i in candidates if not SET_POINT.search(self.words[i])] or candidates
        preferred = self._matching(READ_BACK, preferred) or preferred
        apart = [i for i in preferred if i - 1 not in preferred and i < self.usable[-1]]
        spacings = set(np.diff([*apart, self.usable[-1] + 1]).tolist())
        is_alike = len({re.sub(r"\W|\d", "", self.words[i]) for i in apart}) == 1
        chosen = apart if apart and (is_alike or len(spacings) == 1) else preferred[:1]
        self.usable = [i for i in self.usable if i in chosen or i not in candidates]
        return chosen

    def _spectrum(self, energy_column: int, others: list[int], in_group: bool = False) -> Spectrum:
        has_energy = np.isfinite(self.values[energy_column])
        energy, values = in_ev(self.values[energy_column, has_energy]), self.values[:, has_energy]
        is_ratio = {i for i in others if RATIO.search(self.table.names[i])}
        i0, monitors = self._monitors(energy, values, [i for i in others if i not in is_ratio])
        if self.choice.signal:
            signals = [i for i in self._find_all(self.choice.signal) if i in others]
        else:
            rest = [i for i in others if i not in (*monitors, *i0)]
            signals = self._signal_columns(energy, values, rest, is_ratio)
        if not signals:
            raise InputError(f"no column of intensities; give --signal-column; {self._listing()}")

        intensity, notes = self._absorption(energy, values, signals, i0, is_ratio)
        labels = tuple(map(self._label, signals))
        if len(others) > len(signals):
            notes.insert(0, f"signal from {', '.join(map(repr, labels[:5]))}")
        name = " ".join(filter(None, [self.table.title, labels[0] if in_group else ""]))
        if len(signals) == 1:
            return Spectrum(energy, intensity[0], name, notes=tuple(notes))
        return Spectrum(energy, intensity, name, labels, _series_axis(labels), notes=tuple(notes))

    def _absorption(
        self,
        energy: np.ndarray,
        values: np.ndarray,
        signals: list[int],
        i0: list[int],
        is_ratio: set[int],
    ) -> tuple[np.ndarray, list[str]]:
        """The signals divided by I0 and turned upright, with notes of what was done."""
        divided = is_ratio | set(self._matching(NORMALISED, signals))
        needs_i0 = np.array([bool(i0 and (self.choice.i0 or i not in divided)) for i in signals])
        intensity, notes = values[signals], []
        if needs_i0.any():
            if len(i0) not in (1, needs_i0.sum()):
                raise AmbiguousColumns(f"several I0 columns; give --i0-column; {self._listing()}")
            with np.errstate(divide="ignore", invalid="ignore"):
                intensity[needs_i0] /= values[i0]
            notes.append(f"divided by {self._label(i0[0])!r}")
        is_transmitted = np.isin(signals, self._matching(TRANSMITTED, signals))
        if (flip := upside_down(energy, intensity, needs_i0 | is_transmitted)).any():
            intensity[flip] = inverted(intensity[flip])
            notes.append("transmission or negative current converted to absorption")
        return intensity, notes

    def _monitors(
        self, energy: np.ndarray, values: np.ndarray, others: list[int]
    ) -> tuple[list[int], list[int]]:
        """The columns to divide by, and all that watch the beam."""
        ranks = [self._matching(I0, others)] + [
            [i for i in self._matching(names, others) if _could_be_beam(energy, values[i])]
            for names in MAYBE_I0
        ]
        ranks = [rank for rank in ranks if rank] or [
            [
                i
                for i in self._matching(SECOND_CHAMBER, others)
                if len(others) > 1
                and _could_be_beam(energy, values[i])
                and not shows_copper(energy, inverted(values[[i]]))[0]
            ]
        ]
        i0 = ranks[0]
        if self.choice.i0:
            i0 = [] if self.choice.i0.lower() == "none" else [self._find(self.choice.i0)]
        return i0, list(chain(*ranks))

    def _signal_columns(
        self, energy: np.ndarray, values: np.ndarray, others: list[int], is_ratio: set[int]
    ) -> list[int]:
        if len(others) == 1:
            return others
        derived = self._matching(DERIVED, others)
        others = [
            i
            for i in others
            if i not in derived and _varies(values[i]) and not _is_counter(values[i])
        ]
        of_sample = [i for i in others if not REFERENCE.search(self.words[i])]
        if normalised := sorted(is_ratio & set(of_sample)) or self._matching(NORMALISED, of_sample):
            return [i for i in normalised if self.words[i] != "flat"] or normalised
        has_edge = list(compress(others, shows_copper(energy, values[others]))) if others else []
        named = self._matching(SIGNAL, of_sample)
        if named:
            return sorted({*named, *has_edge})
        others = [i for i in others if i in has_edge or not HOUSEKEEPING.search(self.words[i])]
        needed = len(others) if len(others) <= FEW_COLUMNS else len(others) / 2
        if 0 < len(has_edge) < needed:
            raise AmbiguousColumns(
                "cannot tell signal from I0 and other columns; give --signal-column (and "
                f"--i0-column); {self._listing()}"
            )
        return others


def _could_be_beam(energy: np.ndarray, values: np.ndarray) -> bool:
    is_live = np.nanmedian(np.abs(np.diff(values))) < BEAM_JITTER * abs(np.nanmedian(values))
    return bool(is_live and not shows_copper(energy, values[None])[0])


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def _is_counter(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool(np.mean(np.diff(values) == 1) > 0.9)


def _is_ordered(values: np.ndarray) -> bool:
    """Whether the column climbs or falls steadily, as one or several sweeps do."""
    finite = values[np.isfinite(values)]
    steps = np.diff(finite[:: max(1, len(finite) // 100)])
    steady = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.93
    return bool(steady and np.median(np.abs(steps)) * len(steps) > 0.3 * np.ptp(finite))


def _series_axis(labels: Sequence[str]) -> tuple[SeriesAxis, ...]:
    """Column names that differ only in one number, such as "0.2 V", give the series its axis."""
    parts = [re.fullmatch(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*)", label) for label in labels]
    matches = [match for match in parts if match]
    if len(matches) < len(labels) or len({(m[1], m[3]) for m in matches}) > 1:
        return ()
    name, units = matches[0][1].strip(" =_:"), matches[0][3].strip(" _")
    return (SeriesAxis(name, np.array([float(m[2]) for m in matches]), units),)
