"""The self-contained HTML report."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from cuvalence.plots.figures import FIGURES
from cuvalence.storage import PathLike, atomic

# What, where it is in the metrics, and what Gleason, Lu and Ciston (2024) report.
BESIDE_THE_PAPER = (
    ("Materials", "corpus/materials", "about 3,500"),
    ("R², the paper's split", "forest/paper_split/r2", "0.85"),
    ("RMSE, the paper's split", "forest/paper_split/rmse", "0.24"),
    ("R², materials divided before mixing", "forest/material_split/r2", ""),
    ("RMSE, materials divided before mixing", "forest/material_split/rmse", ""),
    ("Share kept at a tree spread of 0.35", "forest/std_threshold/kept", "0.85"),
    ("RMSE of those kept", "forest/std_threshold/rmse", "0.22"),
    ("Aligned L3 peak of Cu (eV)", "corpus/l3_peaks_eV/Cu", "932.7"),
    ("Aligned L3 peak of Cu2O (eV)", "corpus/l3_peaks_eV/Cu2O", "932.8"),
    ("Aligned L3 peak of CuO (eV)", "corpus/l3_peaks_eV/CuO", "930.2"),
    ("Forest on the {samples} Cu standard", "forest/standards/Cu", "0.3 (EELS)"),
    ("Forest on the {samples} Cu2O standard", "forest/standards/Cu2O", "about 1 (EELS)"),
    ("Forest on the {samples} CuO standard", "forest/standards/CuO", "about 2 (EELS)"),
)
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 58em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
td, th { border-bottom: 1px solid #ccc; padding: .2em .9em; text-align: right }
td:first-child, th:first-child { text-align: left; padding-left: 0 }
figure { margin: 2.5em 0 } img { max-width: 100%; zoom: .62 } figcaption { color: #333 }
"""


def write_page(
    path: PathLike, metrics: PathLike, pictures: Sequence[str], captions: Sequence[str]
) -> None:
    order = list(FIGURES)
    pairs = sorted(
        zip(map(Path, pictures), map(Path, captions), strict=True),
        key=lambda pair: order.index(pair[0].stem),
    )
    figures = "\n".join(_figure(n, *pair) for n, pair in enumerate(pairs, 1))
    with atomic(path) as scratch:
        scratch.write_text(
            f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>cuvalence report</title>'
            f"<style>{STYLE}</style>\n<h1>Cu oxidation state from L2,3 edges</h1>\n"
            f"{_numbers(json.loads(Path(metrics).read_text()))}\n<h2>Figures</h2>\n{figures}\n"
            "<p>Structures: the Materials Project (CC BY 4.0). Spectra: FEFF.</p></html>\n",
            encoding="utf-8",
        )


def _numbers(metrics: dict[str, Any]) -> str:
    origin, corpus, model = metrics["samples"], metrics["corpus"], metrics["default_model"]
    beside = [
        (what.format(samples=origin), _look_up(metrics, key), paper)
        for what, key, paper in BESIDE_THE_PAPER
    ]
    unseen, quality = model["unseen_materials"], model["samples"]
    names = {
        "rmse": "RMSE of the state",
        "fraction_rmse": "RMSE of the fractions",
        "coverage": "Coverage of the 90% interval",
        "median_width": "Its median width",
    }
    return f"""
<p>The standards in this report are <strong>{origin}</strong> spectra. Errors are in units of
oxidation state.</p>
<h2>Beside the paper</h2>
<p>Gleason, Lu and Ciston, npj Computational Materials 10, 221 (2024).</p>
{_table(("", "This run", "The paper"), beside)}
<h2>The paper's weak points</h2>
<p>Small forests, one change at a time, on materials unseen in training. The published alignment
shifts each spectrum by its own label, so part of the simulated score is the forest reading that
shift back. FEFF scales L2 to L3's height, which is twice its cross section. The Materials Project's
rule and the vetted one disagree on {corpus["labels_changed"]} of {corpus["materials"]} materials; the last row is trained and
scored on the former.</p>
{_table(("", "R²", "RMSE", f"RMSE, {origin} cases"), _flat(metrics["forest"]["weak_points"]))}
<h2>The default model</h2>
{_table((f"RMSE, {origin} cases", "Forest", "Default", "With elements"), _flat(model["rmse_by_case"]))}
{_table(("", "Unseen simulated materials", f"The {origin} cases"), [(name, unseen[key], quality[key]) for key, name in names.items()])}
<p>On unseen simulated materials, shifted by 0.5 to 1 eV and with noise of 0.2 of the step, its RMSE
is {unseen["distorted_default_rmse"]:.2f} and the forest's {unseen["distorted_forest_rmse"]:.2f}.</p>
<h2>The corpus</h2>
{_table(("State", "Materials"), corpus["by_state"].items())}
{_table(("Chemistry", "Materials", "Sites run", "Sites failed"), _flat(corpus["by_family"]))}
{_table(("Why sites failed", "Sites"), corpus["failed_sites"].items())}
{_table(("Why structures were left out of this run", "Structures"), corpus["left_out"].items())}"""


def _look_up(metrics: Any, path: str) -> Any:
    for key in path.split("/"):
        metrics = metrics[key]
    return metrics


def _flat(rows: Mapping[str, Mapping[str, Any]]) -> list[tuple[Any, ...]]:
    return [(name, *values.values()) for name, values in rows.items()]


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(cells: Sequence[Any], tag: str) -> str:
        texts = (
            f"{cell:.{1 if abs(cell) > 100 else 2}f}" if isinstance(cell, float) else str(cell)
            for cell in cells
        )
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>\n"

    body = "".join(line(row, "td") for row in rows)
    return f"<table>{line(header, 'th')}{body}</table>" if body else ""


def _figure(number: int, picture: Path, caption: Path) -> str:
    data = base64.b64encode(picture.read_bytes()).decode()
    text = escape(caption.read_text(encoding="utf-8").strip())
    return (
        f'<figure><img alt="{picture.stem}" src="data:image/png;base64,{data}">'
        f"<figcaption><strong>Figure {number}</strong> ({picture.stem}.pdf). {text}</figcaption></figure>"
    )
