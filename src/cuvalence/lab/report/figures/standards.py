"""The sample sheet's spectra, or the simulated standards that stand in for them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cuvalence.lab.paper.regression import rmse
from cuvalence.lab.paper.samples import standard_sets
from cuvalence.models.forest import GRID, MODE_BIN, SMOOTHING, smooth, summarise
from cuvalence.plots.style import (
    DEFAULT,
    ENERGY_LABEL,
    FOREST,
    GUIDE,
    STATE_COLOURS,
    STATE_LABEL,
    origin_of,
    panels,
)
from cuvalence.storage import Arrays

STATE_RANGE = (-0.1, 2.3)
LEGEND_BELOW: dict[str, Any] = {"loc": "outside lower center", "ncols": 3}
TRUE, PREDICTED = "True oxidation state", "Predicted state"


def standard_spectra(scans: Arrays, samples: Arrays) -> Figure:
    """The three standards before (grey) and after smoothing, and the predictions of the forest's
    trees with their mean and standard deviation.
    """
    figure, axes = panels(2, 3)
    rows = next(iter(standard_sets(samples).values()))
    for upper, lower, row, colour in zip(axes[:3], axes[3:], rows, STATE_COLOURS, strict=True):
        _draw_edge(upper, scans, samples, row, colour)
        summary = {key: values[0] for key, values in summarise(scans["trees"][row][None]).items()}
        mean = summary["oxidation_state"]
        lower.hist(scans["trees"][row], np.arange(0, 2.5, MODE_BIN), color=GUIDE)
        lower.axvline(mean, color=FOREST)
        lower.errorbar(mean, lower.get_ylim()[1] / 2, xerr=summary["std"], color=FOREST, capsize=3)
        title = f"mean {mean:.2f} ± {summary['std']:.2f}, median {summary['median']:.2f}"
        lower.set(title=title, xlabel=STATE_LABEL, ylabel="Trees", xlim=(-0.2, 2.4))
    figure.suptitle(origin_of(samples))
    return figure


def smoothing_scan(scans: Arrays, samples: Arrays) -> Figure:
    """The forest's prediction for each standard against the Savitzky-Golay window. The vertical
    line marks the paper's choice and dotted lines the nominal states.
    """
    figure, (axes,) = panels(size=(3.8, 2.8))
    for row, colour in zip(next(iter(standard_sets(samples).values())), STATE_COLOURS, strict=True):
        axes.axhline(samples["state"][row], color=colour, lw=0.6, ls=":")
        axes.plot(
            scans["window"], scans["by_window"][row], "o-", color=colour, label=_name(samples, row)
        )
    axes.axvline(SMOOTHING, color=GUIDE, lw=0.8)
    axes.set(
        title=origin_of(samples),
        xlabel="Smoothing window (eV)",
        ylabel="Forest's prediction",
        ylim=STATE_RANGE,
    )
    figure.legend(**LEGEND_BELOW)
    return figure


def shift_scans(scans: Arrays, samples: Arrays) -> Figure:
    """Both models on the standards as their energy axis is moved. A break in a curve is where the
    default model refuses to answer.
    """
    rows = [row for members in standard_sets(samples).values() for row in members]
    figure, axes = panels(len(rows) // 3, 3, (2.7, 2.0), sharex=True, sharey=True)
    for panel, row in zip(axes, rows, strict=True):
        _draw_shift_scan(panel, scans, samples, row)
    figure.legend(*axes[0].get_legend_handles_labels(), **LEGEND_BELOW)
    figure.suptitle(origin_of(samples))
    return figure


def literature(scans: Arrays, samples: Arrays) -> Figure:
    """The sample sheet's other spectra, each above both models' predictions against an energy
    shift. Without measured spectra, the simulated standards are shown.
    """
    rows = np.flatnonzero(~samples["standard"]).tolist() or [0, 1, 2]
    figure, axes = panels(2 * -(-len(rows) // 3), 3, (2.7, 1.55))
    for panel in axes:
        panel.set_visible(False)
    for n, row in enumerate(rows):
        upper, lower = axes[[n + 3 * (n // 3), n + 3 * (n // 3 + 1)]]
        _draw_edge(upper, scans, samples, row, FOREST)
        _draw_shift_scan(lower, scans, samples, row)
        lower.set_title("")
        upper.set_visible(True)
        lower.set_visible(True)
    figure.legend(*axes[3].get_legend_handles_labels(), **LEGEND_BELOW)
    figure.suptitle(origin_of(samples))
    return figure


def mixture_predictions(mixture_series: Arrays) -> Figure:
    """Atom-weighted mixtures from Cu through Cu2O to CuO. Bars are the spread of the forest's
    trees; the band is the default model's 90% interval. The simulated series is built by the
    paper's method, with a full-height L2, which the default model does not expect.
    """
    series, truth = mixture_series, mixture_series["truth"]
    figure, axes = panels(1, len(series["name"]), (2.7, 2.7), sharey=True)
    for n, panel in enumerate(axes):
        _draw_diagonal(panel, f"Cu, Cu2O, CuO: {series['name'][n]}")
        panel.errorbar(
            truth,
            series["forest_oxidation_state"][n],
            series["forest_std"][n],
            fmt="o",
            color=FOREST,
            elinewidth=0.4,
            ms=2.5,
            label="forest",
        )
        panel.fill_between(
            truth,
            series["default_low"][n],
            series["default_high"][n],
            color=DEFAULT,
            alpha=0.2,
            lw=0,
        )
        panel.plot(
            truth, series["default_oxidation_state"][n], color=DEFAULT, label="default model"
        )
    axes[0].set_ylabel(PREDICTED)
    axes[0].legend()
    return figure


def mean_median_mode(mixture_series: Arrays, samples: Arrays) -> Figure:
    """The mean, median and mode of the forest's trees on one mixture series."""
    figure, axes = panels(1, 3, (2.7, 2.7), sharey=True)
    chosen, truth = int(not samples["simulated"]), mixture_series["truth"]
    for panel, (key, name) in zip(
        axes, {"oxidation_state": "Mean", "median": "Median", "mode": "Mode"}.items(), strict=True
    ):
        predicted = mixture_series[f"forest_{key}"][chosen]
        _draw_diagonal(panel, f"{name} of the trees: RMSE {rmse(predicted, truth):.2f}")
        panel.plot(truth, predicted, "o", color=FOREST)
    axes[0].set_ylabel(PREDICTED)
    figure.suptitle(f"Mixtures of standards: {mixture_series['name'][chosen]}")
    return figure


def empirical_correction(correction: Arrays) -> Figure:
    """A linear correction from the trees' mean, median and spread, fitted on ternary mixtures of
    one set of standards (top) and tested on another (bottom), beside the default model.
    """
    figure, axes = panels(2, 3, (2.7, 2.5), sharex=True, sharey=True)
    methods = (
        ("forest", "forest", FOREST),
        ("corrected", "corrected", STATE_COLOURS[0]),
        ("default", "default model", DEFAULT),
    )
    for n, (row, role) in enumerate(
        zip(axes.reshape(2, 3), ("Fitted on", "Tested on"), strict=True)
    ):
        for panel, (key, name, colour) in zip(row, methods, strict=True):
            _draw_diagonal(
                panel, f"{name}: RMSE {rmse(correction[key][n], correction['truth']):.2f}"
            )
            panel.plot(correction["truth"], correction[key][n], "o", color=colour, ms=2.5)
        row[0].set_ylabel(f"{role} {correction['name'][n]} mixtures\n{PREDICTED}")
    return figure


def _name(samples: Arrays, row: int) -> str:
    return f"{samples['compound'][row]} ({samples['technique'][row]})"


def _draw_edge(axes: Any, scans: Arrays, samples: Arrays, row: int, colour: str) -> None:
    edge = scans["prepared"][row] / scans["prepared"][row].max()
    axes.plot(GRID.centres, edge, color=GUIDE, lw=0.6)
    axes.plot(GRID.centres, smooth(edge), color=colour)
    axes.set(title=_name(samples, row), xlabel=ENERGY_LABEL, ylabel="Intensity")


def _draw_shift_scan(axes: Any, scans: Arrays, samples: Arrays, row: int) -> None:
    if np.isfinite(samples["state"][row]):
        axes.axhline(samples["state"][row], color=GUIDE, ls=":", label="truth")
    axes.plot(scans["shift"], scans["forest_by_shift"][row], color=FOREST, label="forest")
    axes.plot(scans["shift"], scans["default_by_shift"][row], color=DEFAULT, label="default")
    axes.set(
        title=_name(samples, row),
        xlabel="Shift from the axis as saved (eV)",
        ylabel=PREDICTED,
        ylim=(-0.1, 2.4),
    )


def _draw_diagonal(axes: Any, title: str) -> None:
    axes.axline((0, 0), slope=1, color=GUIDE, lw=0.8)
    axes.set(title=title, xlabel=TRUE, xlim=STATE_RANGE, ylim=STATE_RANGE)
