"""Run the manual's examples, and put what they print and draw into its pages.

python docs/remake.py         # the examples on the demo's data, in about ten seconds
python docs/remake.py --all   # also simulate.md, which runs FEFF, and the viewer, in Chromium
"""

import argparse
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
sys.path += [str(DOCS.parent / "tests" / folder) for folder in ("docs", "viewer")]
import manual  # noqa: E402

# For each page, its pictures and the files that its examples write them to.
PICTURES = {
    "spectrum.md": {"spectrum.png": "cuvalence-demo/fit.png"},
    "series.md": {"series.png": "cuvalence-demo/series.png"},
    "map.md": {"map.png": "cuvalence-demo/maps/overview.png"},
    "simulate.md": {
        "simulate-spectrum.png": "spectra/Cu2O-cuprite.png",
        "simulate-comparison.png": "spectra/comparison.png",
    },
}


def remake(page: Path, demo: Path, folder: Path) -> None:
    text = page.read_text("utf-8")
    examples = manual.examples(text)
    outputs = manual.outputs(examples, demo, folder)
    for example, output in reversed(list(zip(examples, outputs, strict=True))):
        start, end = example.span
        text = text[:start] + output + text[end:]
    page.write_text(text, "utf-8")
    for name, written in PICTURES.get(page.name, {}).items():
        keep(folder / written, name)


def screenshot(path: Path) -> Path:
    """Follows the steps in viewer.md."""
    from driver import Tab, chromium, running

    with chromium() as browser, running() as (_, address):
        tab = Tab(browser, address)
        tab.press("Try the demo")
        tab.shows("verdict", "Pixel")
        tab.press("Box")
        tab.drag("picture", (33, 21), (42, 28))  # in nm
        tab.shows("verdict", "Region 1")
        tab.press("Lasso")
        tab.drag("picture", (47, 9), (52, 14), (54.5, 21), (52, 22), (49.5, 15), (45.5, 10.5))
        tab.shows("verdict", "Region 2")
        tab.press("Line")
        tab.drag("picture", (30, 24), (7, 24))
        tab.shows("verdict", "Line 1")
        tab.click("profile-fractions", 14, 0.5)
        tab.shows("verdict", "Line 1 at 14")
        tab.page.get_by_role("heading", name="cuvalence").click()  # takes the focus off the plot
        tab.page.wait_for_timeout(1000)
        tab.page.screenshot(path=path)
    return path


def keep(picture: Path, name: str) -> None:
    """With 256 colours, which more than halves its size."""
    with Image.open(picture) as image:
        small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    small.save(DOCS / "pictures" / name, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", action="store_true", help="also what needs FEFF or Chromium")
    is_all = parser.parse_args().all
    with tempfile.TemporaryDirectory() as scratch:
        demo = manual.make_demo(Path(scratch))
        for number, page in enumerate(manual.PAGES):
            if is_all or page != manual.NEEDS_FEFF:
                remake(page, demo, Path(scratch, str(number)))
        if is_all:
            keep(screenshot(Path(scratch, "viewer.png")), "viewer.png")
