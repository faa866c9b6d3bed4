"""The forest on simulated spectra."""

import numpy as np
from matplotlib.figure import Figure

from cuvalence.models import Forest
from cuvalence.models.forest import STD_THRESHOLD
from cuvalence.plots.style import DEFAULT, ENERGY_LABEL, FOREST, GUIDE, panels
from cuvalence.storage import Arrays

WIDE = (3.8, 2.8)


def parity_plot(parity: Arrays) -> Figure:
    """The forest on the test side of the paper's split, coloured by the spread of its trees."""
    figure, (axes,) = panels(size=(3.9, 3.2))
    order = np.argsort(parity["std"])
    points = axes.scatter(
        parity["truth"][order], parity["predicted"][order], 5, parity["std"][order], lw=0
    )
    axes.axline((0, 0), slope=1, color=GUIDE, lw=0.8, zorder=0)
    axes.set(xlabel="True oxidation state", ylabel="Predicted oxidation state")
    axes.set_title(f"R² = {parity['r2'][0]:.2f}, RMSE = {parity['rmse'][0]:.2f}")
    figure.colorbar(points, label="Standard deviation of the trees")
    return figure


def error_histogram(parity: Arrays) -> Figure:
    """The forest's errors on the test side of the paper's split."""
    figure, (axes,) = panels(size=WIDE)
    axes.hist(parity["predicted"] - parity["truth"], np.arange(-1.225, 1.25, 0.05), color=FOREST)
    axes.set(xlabel="Predicted minus true oxidation state", ylabel="Test spectra")
    return figure


def feature_importance(forest: Forest) -> Figure:
    """How much the forest relies on each energy of the cumulative spectrum."""
    figure, (axes,) = panels(size=WIDE)
    axes.bar(forest.grid.centres, forest.arrays["importance"], 0.15, color=FOREST)
    axes.set(xlabel=ENERGY_LABEL, ylabel="Importance")
    return figure


def input_comparison(representations: Arrays) -> Figure:
    """Small forests trained on the spectrum, its derivatives and its cumulative sum, scored on the
    paper's split.
    """
    figure, axes = panels(1, 2, (3.2, 2.0), sharey=True)
    for panel, key, label in zip(axes, ("rmse", "r2"), ("RMSE", "R²"), strict=True):
        bars = panel.barh(representations["name"], representations[key], color=FOREST)
        panel.bar_label(bars, fmt="%.3f", padding=2)
        panel.set_xlabel(label)
        panel.margins(x=0.2)
    return figure


def std_threshold(parity: Arrays) -> Figure:
    """The error and the share of test spectra that remain when predictions with a large spread of
    trees are discarded.
    """
    figure, (error, share) = panels(1, 2, (3.2, 2.4))
    order = np.argsort(parity["std"])
    spread, kept = parity["std"][order], np.arange(1, len(order) + 1)
    squares = np.square(parity["predicted"] - parity["truth"])[order]
    error.plot(spread, np.sqrt(np.cumsum(squares) / kept), color=FOREST)
    share.plot(spread, 100 * kept / len(order), color=FOREST)
    for panel, label in ((error, "RMSE of the spectra kept"), (share, "Spectra kept (%)")):
        panel.axvline(STD_THRESHOLD, color=DEFAULT, ls="--", label="the paper's threshold")
        panel.set(xlabel="Largest standard deviation kept", ylabel=label)
    share.legend(loc="upper left")
    return figure


def noise_sweep(noise_scores: Arrays) -> Figure:
    """The forest on test spectra with Poisson noise added on a 0.03 eV grid and then smoothed, in
    units of the height at 970 eV. Every spectrum has its own noise, so the spread over seeds is
    small.
    """
    figure, axes = panels(1, 2, (3.2, 2.4))
    levels = np.append(0, noise_scores["level"])
    for panel, key, label in zip(axes, ("rmse", "r2"), ("RMSE", "R²"), strict=True):
        means = np.append(noise_scores[f"clean_{key}"], noise_scores[key].mean(axis=1))
        spread = np.append(0, noise_scores[key].std(axis=1))
        panel.errorbar(levels, means, spread, fmt="o-", color=FOREST, capsize=3)
        panel.set(xlabel="Standard deviation of the noise", ylabel=label)
    figure.suptitle(f"Mean and standard deviation over {noise_scores['rmse'].shape[1]} seeds")
    return figure
