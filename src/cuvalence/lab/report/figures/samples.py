"""The sample sheet's spectra, or the simulated standards in their place.

Arguments that come in pairs are the forest's and then the default model's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cuvalence.lab.evaluation.forest_on_samples import Corrected, Readings
from cuvalence.lab.evaluation.on_samples import WITH_ELEMENTS, Robustness, Series
from cuvalence.lab.evaluation.scores import RMSE, ScoreTable, rmse
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.report.figures.colours import (
    DEFAULT,
    FOREST,
    GUIDE,
    MODELS,
    PREDICTED,
    STANDARD_COLOURS,
    TRUE,
)
from cuvalence.models.forest import GRID, MODE_BIN, SMOOTHING, details_of, smooth, summarise
from cuvalence.plots.palette import ENERGY_LABEL, STATE_LABEL
from cuvalence.plots.style import panels

STATE_RANGE = (-0.1, 2.4)
LEGEND_BELOW: dict[str, Any] = {"loc": "outside lower center", "ncols": 4}


def standard_spectra(readings: Readings, samples: Samples) -> Figure:
    figure, axes = panels(2, 3)
    rows = next(iter(samples.standard_sets().values()))
    for upper, lower, row, colour in zip(axes[:3], axes[3:], rows, STANDARD_COLOURS, strict=True):
        _draw_edge(upper, readings, samples, row, colour)
        trees = readings.trees[row]
        lower.hist(trees, np.arange(0, 2.5, MODE_BIN), color=GUIDE)
        lower.axvline(trees.mean(), color=FOREST)
        middle = lower.get_ylim()[1] / 2
        lower.errorbar(trees.mean(), middle, xerr=trees.std(), color=FOREST, capsize=3)
        title = f"mean {trees.mean():.2f} ± {trees.std():.2f}, median {np.median(trees):.2f}"
        lower.set(title=title, xlabel=STATE_LABEL, ylabel="Trees", xlim=(-0.2, 2.4))
    figure.suptitle(samples.origin)
    return figure


def smoothing_scan(readings: Readings, samples: Samples) -> Figure:
    figure, (axes,) = panels(size=(4.8, 2.9))
    rows = next(iter(samples.standard_sets().values()))
    for row, colour in zip(rows, STANDARD_COLOURS, strict=True):
        _draw_truth(axes, samples, row, colour)
        states = readings.by_window[row]
        axes.plot(readings.window, states, "o-", color=colour, label=samples.name(row))
    axes.axvline(SMOOTHING, color=GUIDE, lw=0.8)
    axes.set(
        title=samples.origin, xlabel="Smoothing window (eV)", ylabel=PREDICTED, ylim=STATE_RANGE
    )
    figure.legend(**LEGEND_BELOW)
    return figure


def shift_scans(scans: Sequence[Robustness], samples: Samples) -> Figure:
    rows = [row for members in samples.standard_sets().values() for row in members]
    figure, axes = panels(len(rows) // 3, 3, (2.7, 2.0), sharex=True, sharey=True)
    for panel, row in zip(axes, rows, strict=True):
        _draw_shift_scan(panel, scans, samples, row)
        panel.set_title(samples.name(row))
        panel.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), **LEGEND_BELOW)
    figure.suptitle(samples.origin)
    return figure


def literature(readings: Readings, scans: Sequence[Robustness], samples: Samples) -> Figure:
    rows = np.flatnonzero(~samples.standard).tolist()
    figure, axes = panels(2 * -(-len(rows) // 3), 3, (2.7, 1.55))
    pairs = axes.reshape(-1, 2, 3).swapaxes(1, 2).reshape(-1, 2)
    for (upper, lower), row in zip(pairs, rows, strict=False):
        _draw_edge(upper, readings, samples, row, FOREST)
        _draw_shift_scan(lower, scans, samples, row)
    for unused in pairs[len(rows) :].ravel():
        unused.set_visible(False)
    figure.legend(*pairs[0, 1].get_legend_handles_labels(), **LEGEND_BELOW)
    figure.suptitle(samples.origin)
    return figure


def noise_comparison(scans: Sequence[Robustness], samples: Samples) -> Figure:
    figure, (axes,) = panels(size=(3.8, 2.8))
    for scan, (label, colour) in zip(scans, MODELS, strict=True):
        means, spread = scan.rmse_by_level.mean(axis=1), scan.rmse_by_level.std(axis=1)
        axes.errorbar(scan.level, means, spread, fmt="o-", color=colour, capsize=3, label=label)
    axes.set(title=samples.origin, xlabel="Standard deviation of the noise", ylabel=RMSE)
    axes.set_ylim(bottom=0)
    axes.locator_params(nbins=5)
    axes.legend()
    return figure


def mixture_predictions(series: Sequence[Series]) -> Figure:
    figure, axes = panels(1, len(series[0].name), (3.0, 3.0), sharey=True)
    for n, panel in enumerate(axes):
        _draw_diagonal(panel, f"Cu to Cu2O to CuO: {series[0].name[n]}")
        for found, (label, colour) in zip(series, MODELS, strict=True):
            truth = found.truth[n]
            panel.fill_between(truth, found.low[n], found.high[n], color=colour, alpha=0.15, lw=0)
            panel.plot(truth, found.state[n], "o-", color=colour, ms=2, label=label)
    axes[0].set_ylabel(PREDICTED)
    figure.legend(*axes[0].get_legend_handles_labels(), **LEGEND_BELOW)
    return figure


def mean_median_mode(readings: Readings, samples: Samples) -> Figure:
    figure, axes = panels(1, 3, (2.7, 2.7), sharey=True)
    found, truth = summarise(readings.series_trees), readings.series_truth
    trees = details_of(found)
    statistics = {"Mean": found.oxidation_state, "Median": trees.median, "Mode": trees.mode}
    for panel, (name, states) in zip(axes, statistics.items(), strict=True):
        _draw_diagonal(panel, f"{name} of the trees: RMSE {rmse(states, truth):.2f}")
        panel.plot(truth, states, "o", color=FOREST)
    axes[0].set_ylabel(PREDICTED)
    figure.suptitle(f"Mixtures of standards: {next(iter(samples.standard_sets()))}")
    return figure


def empirical_correction(found: Corrected) -> Figure:
    figure, axes = panels(2, 2, (2.9, 2.6), sharex=True, sharey=True)
    methods = {"Uncorrected": found.uncorrected, "Corrected": found.corrected}
    for n, role in enumerate(("Fitted on", "Tested on")):
        for panel, (name, states) in zip(axes[2 * n : 2 * n + 2], methods.items(), strict=True):
            _draw_diagonal(panel, f"{name}: RMSE {rmse(states[n], found.truth[n]):.2f}")
            panel.plot(found.truth[n], states[n], "o", color=FOREST, ms=2.5)
            panel.label_outer()
        axes[2 * n].set_ylabel(f"{role}: {found.name[n]}\n{PREDICTED}")
    return figure


def model_comparison(forest: ScoreTable, default: ScoreTable, samples: Samples) -> Figure:
    figure, (axes,) = panels(size=(6.0, 3.6))
    bars = (
        ("forest", forest.column(RMSE), FOREST, 1.0),
        ("default model", default.column(RMSE), DEFAULT, 1.0),
        ("with elements", default.column(WITH_ELEMENTS), DEFAULT, 0.45),
    )
    for n, (label, errors, colour, alpha) in enumerate(bars):
        places = np.arange(len(errors)) + 0.27 * (n - 1)
        drawn = axes.barh(places, errors, 0.26, color=colour, alpha=alpha, label=label)
        axes.bar_label(drawn, fmt="%.2f", size=6.5, padding=2)
    axes.set_yticks(range(len(default.rows)), default.rows)
    axes.set(title=samples.origin, xlabel=RMSE, xmargin=0.1)
    axes.invert_yaxis()
    figure.legend(**LEGEND_BELOW)
    return figure


def _draw_edge(axes: Axes, readings: Readings, samples: Samples, row: int, colour: str) -> None:
    edge = readings.edges[row]
    axes.plot(GRID.centres, edge, color=GUIDE, lw=2.6, alpha=0.6)  # shows where the two coincide
    axes.plot(GRID.centres, smooth(edge), color=colour, lw=0.9)
    axes.set(title=samples.name(row), xlabel=ENERGY_LABEL, ylabel="Intensity")


def _draw_shift_scan(axes: Axes, scans: Sequence[Robustness], samples: Samples, row: int) -> None:
    _draw_truth(axes, samples, row, STANDARD_COLOURS[1], "true state")
    if np.isfinite(samples.shift[row]) and not samples.simulated:
        axes.axvline(samples.shift[row], color=GUIDE, ls="--", lw=0.8, label="the paper's axis")
    for scan, (label, colour) in zip(scans, MODELS, strict=True):
        axes.plot(scan.shift, scan.state_by_shift[row], color=colour, label=label)
    axes.set(xlabel="Shift from the axis as saved (eV)", ylabel=PREDICTED, ylim=STATE_RANGE)


def _draw_truth(axes: Axes, samples: Samples, row: int, colour: str, label: str = "") -> None:
    if np.isfinite(samples.lowest[row]):
        low, high = samples.lowest[row] - 0.02, samples.highest[row] + 0.02
        axes.axhspan(low, high, color=colour, alpha=0.3, lw=0, label=label)


def _draw_diagonal(axes: Axes, title: str) -> None:
    axes.axline((0, 0), slope=1, color=GUIDE, lw=0.8)
    axes.set(title=title, xlabel=TRUE, xlim=STATE_RANGE, ylim=STATE_RANGE)
