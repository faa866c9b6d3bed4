"""The pictures of `cuvalence predict --plot`."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cuvalence.analysis.prediction import predict
from cuvalence.core.errors import printable
from cuvalence.core.result import NUMBERS, Prediction
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.core.status import Status
from cuvalence.models import Model
from cuvalence.plots.series import draw_series
from cuvalence.plots.style import (
    DEFAULT,
    ENERGY_LABEL,
    FOREST,
    GUIDE,
    STATE_COLOURS,
    STATE_LABEL,
    STATE_NAMES,
    panels,
    save,
)
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import make_source

MOST_PICTURES = 200
TRIAL_SHIFTS = np.linspace(-2, 2, 17)  # eV


@dataclass
class Plotter:
    folder: Path
    model: Model
    elements: frozenset[str] | None
    shift: float
    names: set[str] = field(default_factory=set)
    singles: list[Prediction] = field(default_factory=list)
    skipped: int = 0

    def add(self, path: Path, labels: list[str], spectrum: Spectrum, result: Prediction) -> None:
        shape = spectrum.intensity.shape[:-1]
        if spectrum.count == 1:
            self.singles.append(result)
        elif len(shape) == 1:
            axis = spectrum.axes[0] if spectrum.axes else SeriesAxis("", np.arange(shape[0]) + 1.0)
            self._save(_series(axis, [result], path.name), f"{path.stem}-series")
        room = max(MOST_PICTURES - len(self.names), 0)
        self.skipped += max(len(labels) - room, 0)
        for label, index in zip(labels[:room], np.ndindex(shape), strict=False):
            low = spectrum.low_loss
            if low is not None and low.count > 1:
                low = replace(low, intensity=low.intensity[index])
            single = Spectrum(spectrum.energy, spectrum.intensity[index], low_loss=low)
            self._save(
                self._diagnosis(single, f"{path.name} {label}"), f"{path.stem} {label} prediction"
            )

    def finish(self) -> list[str]:
        """Draw the files of one spectrum each as a series. Returns lines for the user."""
        if len(self.singles) > 1:
            axis = SeriesAxis("Row of the table", np.arange(len(self.singles)) + 1.0)
            self._save(_series(axis, self.singles, "All single spectra"), "series")
        skipped = f"; {self.skipped} spectra past the first {MOST_PICTURES} were not drawn" * bool(
            self.skipped
        )
        return [f"{len(self.names)} pictures in {self.folder}{skipped}"]

    def _save(self, figure: Figure, name: str) -> None:
        stem = re.sub(r"[^\w+-]+", "-", name)[-100:].strip("-")
        candidates = (f"{stem}-{n}" if n > 1 else stem for n in range(1, len(self.names) + 2))
        unique = next(candidate for candidate in candidates if candidate.lower() not in self.names)
        self.names.add(unique.lower())
        save(figure, self.folder / f"{unique}.png")

    def _diagnosis(self, spectrum: Spectrum, title: str) -> Figure:
        figure, (raw, prepared, answer, sensitivity) = panels(2, 2, (3.4, 2.4))
        results = [
            predict(spectrum, elements=self.elements, model=self.model, shift=self.shift + trial)
            for trial in TRIAL_SHIFTS
        ]
        figure.suptitle(printable(title))
        self._draw_data(raw, prepared, spectrum)
        _draw_answer(answer, results[len(results) // 2])
        state, low, high = (np.array([getattr(r, name) for r in results]) for name in NUMBERS[:3])
        sensitivity.fill_between(TRIAL_SHIFTS, low, high, color=DEFAULT, alpha=0.2, lw=0)
        sensitivity.plot(TRIAL_SHIFTS, state, color=DEFAULT)
        sensitivity.set(
            title="Sensitivity to the energy axis", xlabel="Further shift (eV)", ylabel=STATE_LABEL
        )
        sensitivity.set(xlim=TRIAL_SHIFTS[[0, -1]], ylim=(-0.05, 2.05))
        return figure

    def _draw_data(self, raw: Any, prepared: Any, spectrum: Spectrum) -> None:
        raw.set(title="As read", xlabel=ENERGY_LABEL, ylabel="Intensity")
        prepared.set(title="Prepared edge", xlabel=ENERGY_LABEL)
        order = np.argsort(spectrum.energy)
        energy, intensity = spectrum.energy[order] + self.shift, spectrum.intensity[order]
        try:
            source = make_source(spectrum, self.model.grid, self.shift)
        except UnusableAxis:
            raw.plot(energy, intensity, color=FOREST, lw=0.7)
            return
        edge, layout = source.prepared()[1], source.layout
        energy, shown = energy - layout.zero_loss, (energy > 870) & (energy < 1000)
        raw.plot(energy[shown], intensity[shown], color=FOREST, lw=0.7, label="data")
        background = edge.background.at(layout.axis.energy)[0].astype(float) * source.scale
        raw.plot(layout.axis.energy, background, color=DEFAULT, ls="--", label="background")
        raw.legend()
        prepared.axhline(0, color=GUIDE, lw=0.6)
        values = edge.values[0, layout.covered].astype(float) * source.scale
        prepared.plot(layout.grid.centres[layout.covered], values, color=FOREST)


def _draw_answer(axes: Any, result: Prediction) -> None:
    if result.code != Status.OK:
        axes.set_axis_off()
        axes.text(0.5, 0.5, fill(f"No answer: {result.status}", 36), ha="center", va="center")
        return
    state, low, high, *fractions = (float(getattr(result, name)) for name in NUMBERS)
    if result.forest:
        axes.hist(
            result.forest.trees,
            np.arange(0, 2.5, 0.2) - 0.1,
            weights=np.full(len(result.forest.trees), 1 / len(result.forest.trees)),
            color=GUIDE,
        )
    else:
        axes.bar(range(3), fractions, 0.35, color=STATE_COLOURS)
    axes.errorbar(
        state,
        1.1,
        xerr=[[max(state - low, 0)], [max(high - state, 0)]],
        fmt="o",
        color=DEFAULT,
        capsize=3,
    )
    axes.set_xticks(range(3), STATE_NAMES)
    axes.set(title=f"State {state:.2f} ({low:.2f} to {high:.2f})", xlim=(-0.3, 2.3), ylim=(0, 1.2))
    axes.set(ylabel="Share of trees" if result.forest else "Atom fraction", yticks=(0, 0.5, 1))


def _series(axis: SeriesAxis, results: list[Prediction], title: str) -> Figure:
    figure, axes = panels(2, 1, (5.5, 2.2))
    numbers = {
        name: np.concatenate([getattr(r, name).ravel() for r in results]) for name in NUMBERS
    }
    draw_series(axes[0], axes[1], axis, numbers)
    figure.suptitle(printable(title))
    return figure
