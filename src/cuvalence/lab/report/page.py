"""The self-contained HTML report, from its template, the metrics and the figures."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from cuvalence.lab.report.own_structures import OwnStructures
from cuvalence.storage import PathLike, atomic


@dataclass(frozen=True)
class ReportFigure:
    name: str
    section: str
    number: int
    title: str
    caption: str
    in_the_paper: str
    png: str  # in Base64


def read_figures(
    pictures: Sequence[PathLike], captions: Sequence[PathLike], sections: Mapping[str, list[str]]
) -> list[ReportFigure]:
    """A caption file has three paragraphs: the title, the caption, and "In the paper: ..."."""
    section_of = {name: section for section, names in sections.items() for name in names}
    figures = []
    for number, (picture, text) in enumerate(zip(pictures, captions, strict=True), 1):
        title, caption, place = Path(text).read_text(encoding="utf-8").strip().split("\n\n")
        name, png = Path(picture).stem, base64.b64encode(Path(picture).read_bytes()).decode()
        place = place.removeprefix("In the paper: ")
        figures.append(ReportFigure(name, section_of[name], number, title, caption, place, png))
    return figures


def write_page(
    path: PathLike,
    template: PathLike,
    metrics: PathLike,
    figures: Sequence[ReportFigure],
    own: OwnStructures,
) -> None:
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.filters["number"] = _number
    page = environment.from_string(Path(template).read_text(encoding="utf-8"))
    text = page.render(json.loads(Path(metrics).read_text()), figures=figures, own=own)
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _number(value: Any, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:,.{decimals}f}"
