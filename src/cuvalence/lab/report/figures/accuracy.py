"""The default model against the forest."""

import numpy as np
from matplotlib.figure import Figure

from cuvalence.plots.style import DEFAULT, FOREST, STATE_COLOURS, origin_of, panels
from cuvalence.storage import Arrays


def model_comparison(measured_accuracy: Arrays, samples: Arrays) -> Figure:
    """Both models on the sample sheet's spectra: as saved, shifted by 0.5 to 1 eV, with noise of
    0.2 of the edge step, blurred by 1.5 eV, and mixed in steps of 20 atom percent.
    """
    figure, (axes,) = panels(size=(6.4, 2.8))
    groups = measured_accuracy["group"]
    models = (
        ("forest", "forest", FOREST),
        ("default", "default model", DEFAULT),
        ("with_elements", "with elements", STATE_COLOURS[0]),
    )
    for n, (key, label, colour) in enumerate(models):
        bars = axes.bar(
            np.arange(len(groups)) + 0.27 * (n - 1),
            measured_accuracy[key],
            0.26,
            color=colour,
            label=label,
        )
        axes.bar_label(bars, fmt="%.2f", size=6.5)
    axes.set_xticks(range(len(groups)), [name.replace(" mix", "\nmix") for name in groups])
    axes.set(title=origin_of(samples), ylabel="RMSE of the oxidation state")
    axes.margins(y=0.25)
    axes.legend(ncols=3, loc="upper left")
    return figure


def corpus_size(learning_curve: Arrays, samples: Arrays) -> Figure:
    """Learning curves of small forests and briefly trained default models. Each is scored on its
    own kind of simulation at left, and both on the same cases at right. A flat curve says that more
    materials would not help.
    """
    figure, axes = panels(1, 2, (3.2, 2.5), sharey=True)
    titles = {"simulated": "Unseen simulated materials", "measured": origin_of(samples)}
    for panel, (kind, title) in zip(axes, titles.items(), strict=True):
        for model, label, colour in (
            ("forest", "forest", FOREST),
            ("default", "default model", DEFAULT),
        ):
            sizes = learning_curve[f"{model}_materials"]
            panel.plot(sizes, learning_curve[f"{model}_{kind}"], "o-", color=colour, label=label)
        panel.set(title=title, xlabel="Training materials")
    axes[0].set(ylabel="RMSE of the oxidation state", ylim=(0, None))
    axes[0].legend(loc="lower left")
    return figure
