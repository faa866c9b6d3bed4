"""The forest on simulated spectra."""

import numpy as np
from matplotlib.figure import Figure

from cuvalence.lab.evaluation.forest_on_simulations import (
    L3_RANGE,
    SAMPLE_RMSE,
    TRAINING_MATERIALS,
    NoiseScores,
    Parity,
    importance_between,
)
from cuvalence.lab.evaluation.scores import R2, RMSE, ScoreTable, rmse_and_r2
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.report.figures.colours import DEFAULT, FOREST, GUIDE, PREDICTED, TRUE
from cuvalence.models.forest import GRID, STD_THRESHOLD, Forest
from cuvalence.plots.palette import ENERGY_LABEL
from cuvalence.plots.style import panels

WIDE = (3.8, 2.8)


def parity_plot(parity: Parity) -> Figure:
    figure, (axes,) = panels(size=(3.9, 3.2))
    order = np.argsort(parity.std)
    points = axes.scatter(parity.truth[order], parity.predicted[order], 5, parity.std[order], lw=0)
    axes.axline((0, 0), slope=1, color=GUIDE, lw=0.8, zorder=0)
    axes.set(xlabel=TRUE, ylabel=PREDICTED)
    scores = rmse_and_r2(parity.predicted, parity.truth)
    axes.set_title(f"R² = {scores[R2]:.2f}, RMSE = {scores[RMSE]:.2f}")
    figure.colorbar(points, label="Standard deviation of the trees")
    return figure


def error_histogram(parity: Parity) -> Figure:
    figure, (axes,) = panels(size=WIDE)
    axes.hist(parity.predicted - parity.truth, np.arange(-1.225, 1.25, 0.05), color=FOREST)
    axes.set(xlabel="Predicted minus true oxidation state", ylabel="Test spectra")
    return figure


def feature_importance(forest: Forest) -> Figure:
    figure, (axes,) = panels(size=WIDE)
    share = importance_between(forest, *L3_RANGE)
    axes.axvspan(*L3_RANGE, color=GUIDE, alpha=0.25, lw=0, label=f"L3: {share:.0%} of the total")
    axes.bar(GRID.centres, forest.trees.importance, 0.15, color=FOREST)
    axes.legend()
    axes.set(xlabel=ENERGY_LABEL, ylabel="Importance")
    return figure


def input_comparison(representations: ScoreTable) -> Figure:
    figure, axes = panels(1, 2, (3.2, 2.0), sharey=True)
    for panel, label in zip(axes, (RMSE, R2), strict=True):
        bars = panel.barh(representations.rows, representations.column(label), color=FOREST)
        panel.bar_label(bars, fmt="%.3f", padding=2)
        panel.set_xlabel(label)
        panel.margins(x=0.2)
    return figure


def std_threshold(parity: Parity) -> Figure:
    figure, (error, share) = panels(1, 2, (3.2, 2.4))
    order = np.argsort(parity.std)
    spread, kept = parity.std[order], np.arange(1, len(order) + 1)
    squares = np.square(parity.predicted - parity.truth)[order]
    error.plot(spread, np.sqrt(np.cumsum(squares) / kept), color=FOREST)
    share.plot(spread, 100 * kept / len(order), color=FOREST)
    for panel, label in ((error, "RMSE of the spectra kept"), (share, "Spectra kept (%)")):
        panel.axvline(STD_THRESHOLD, color=DEFAULT, ls="--", label="the paper's threshold")
        panel.set(xlabel="Largest standard deviation kept", ylabel=label)
    share.legend(loc="upper left")
    return figure


def noise_sweep(noise: NoiseScores) -> Figure:
    figure, axes = panels(1, 2, (3.2, 2.4))
    for panel, scores, label in zip(axes, (noise.rmse, noise.r2), (RMSE, R2), strict=True):
        means, spread = scores.mean(axis=1), scores.std(axis=1)
        panel.errorbar(noise.level, means, spread, fmt="o-", color=FOREST, capsize=3)
        panel.set(xlabel="Standard deviation of the noise", ylabel=label)
    figure.suptitle(f"Mean and standard deviation over {noise.rmse.shape[1]} seeds")
    return figure


def corpus_size(curve: ScoreTable, samples: Samples) -> Figure:
    figure, axes = panels(1, 2, (3.2, 2.4), sharey=True)
    titles = {RMSE: "Unseen simulated materials", SAMPLE_RMSE: samples.origin}
    for panel, (name, title) in zip(axes, titles.items(), strict=True):
        panel.plot(curve.column(TRAINING_MATERIALS), curve.column(name), "o-", color=FOREST)
        panel.set(title=title, xlabel=TRAINING_MATERIALS)
    highest = max(curve.column(name).max() for name in titles)
    axes[0].set(ylabel=RMSE, ylim=(0, 1.15 * highest))
    return figure
