"""The self-contained HTML report."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from cuvalence.lab.report.figures import caption
from cuvalence.storage import PathLike, atomic

# What, where it is in the metrics, and what Gleason, Lu and Ciston (2024) report.
BESIDE_THE_PAPER = (
    ("Materials", "corpus/materials", "about 3,500"),
    ("R², the paper's split", "forest/paper_split/r2", "0.85"),
    ("RMSE, the paper's split", "forest/paper_split/rmse", "0.24"),
    ("R², materials divided before mixing (small forest)", "forest/material_split/r2", ""),
    ("RMSE, the same", "forest/material_split/rmse", ""),
    ("Share kept at a tree spread of 0.35", "forest/std_threshold/kept", "0.85"),
    ("RMSE of those kept", "forest/std_threshold/rmse", "0.22"),
    ("Aligned L3 peak of Cu (eV)", "corpus/l3_peaks_eV/Cu", "932.7"),
    ("Aligned L3 peak of Cu2O (eV)", "corpus/l3_peaks_eV/Cu2O", "932.8"),
    ("Aligned L3 peak of CuO (eV)", "corpus/l3_peaks_eV/CuO", "930.2"),
    ("Forest on the {samples} Cu standard", "forest/standards/Cu", "0.3 (EELS)"),
    ("Forest on the {samples} Cu2O standard", "forest/standards/Cu2O", "about 1 (EELS)"),
    ("Forest on the {samples} CuO standard", "forest/standards/CuO", "about 2 (EELS)"),
)
QUALITY = {
    "rmse": "RMSE of the state",
    "fraction_rmse": "RMSE of the fractions",
    "coverage": "Coverage of the 90% interval",
    "median_width": "Its median width",
}
TEMPLATE = Path(__file__).with_name("page.html")


def write_page(path: PathLike, metrics: PathLike, pictures: Sequence[str]) -> None:
    figures = "\n".join(_figure(n, Path(picture)) for n, picture in enumerate(pictures, 1))
    fields = _fields(json.loads(Path(metrics).read_text()))
    with atomic(path) as scratch:
        page = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(fields, figures=figures)
        scratch.write_text(page, encoding="utf-8")


def _fields(metrics: dict[str, Any]) -> dict[str, Any]:
    origin, corpus, model = metrics["samples"], metrics["corpus"], metrics["default_model"]
    beside = [
        (what.format(samples=origin), _look_up(metrics, key), paper)
        for what, key, paper in BESIDE_THE_PAPER
    ]
    unseen, cases = model["unseen_materials"], f"{origin} cases"
    quality = [(name, unseen[key], model["samples"][key]) for key, name in QUALITY.items()]
    return {
        "origin": origin,
        "materials": corpus["materials"],
        "labels_changed": corpus["labels_changed"],
        "default_error": f"{unseen['distorted_default_rmse']:.2f}",
        "forest_error": f"{unseen['distorted_forest_rmse']:.2f}",
        "beside_the_paper": _table(("", "This run", "The paper"), beside),
        "weak_points": _table(
            ("", "R²", "RMSE", f"RMSE, {cases}"), _flat(metrics["forest"]["weak_points"])
        ),
        "by_case": _table(
            (f"RMSE, {cases}", "Forest", "Default", "With elements"), _flat(model["rmse_by_case"])
        ),
        "quality": _table(("", "Unseen simulated materials", f"The {cases}"), quality),
        "by_state": _table(("State", "Materials"), corpus["by_state"].items()),
        "by_family": _table(
            ("Chemistry", "Materials", "Sites run", "Sites failed"), _flat(corpus["by_family"])
        ),
        "failures": _table(("Why sites failed", "Sites"), corpus["failed_sites"].items()),
        "left_out": _table(
            ("Why this run left structures out", "Structures"), corpus["left_out"].items()
        ),
    }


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


def _figure(number: int, picture: Path) -> str:
    data = base64.b64encode(picture.read_bytes()).decode()
    text = escape(caption(picture.stem))
    return (
        f'<figure><img alt="{picture.stem}" src="data:image/png;base64,{data}">'
        f"<figcaption><strong>Figure {number}</strong> ({picture.stem}.pdf). "
        f"{text}</figcaption></figure>"
    )
