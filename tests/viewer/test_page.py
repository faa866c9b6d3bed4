"""The real page of the real command, in Chromium."""

import contextlib
import csv
import io
import re
import shlex

import numpy as np
import pytest
from driver import CHROMIUM, Tab, chromium, expect, running
from simulated import ENERGY, mixture, power_law, save_csv, save_dm

import cuvalence
from cuvalence.cli.main import main
from cuvalence.maps.mapping import map_spectrum
from cuvalence.plots.palette import STATE_COLOURS, rgb

MARKUP = "<img src=x onerror=alert(1)>$$x$$"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def view(browser, tmp_path):
    """Opens a tab on `cuvalence view`, run in `tmp_path`. It must log no error and stay local."""

    @contextlib.contextmanager
    def opened(*arguments):
        with running(*arguments, cwd=tmp_path) as (_, address):
            tab = Tab(browser, address)
            try:
                yield tab
            finally:
                tab.page.close()
        assert tab.errors == []
        assert [
            url for url in tab.requests if not url.startswith((address, "data:", "blob:"))
        ] == []

    return opened


def counts_of(fractions, dose=2000, seed=0):
    return np.random.default_rng(seed).poisson(dose * (mixture(fractions) + power_law()))


def same_cells(first, second):
    """Sums taken in another order may round to the next fourth decimal."""
    pairs = zip(first, second, strict=True)
    return all(a == b or abs(float(a) - float(b)) < 1.5e-4 for a, b in pairs)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def repeat(tab, folder):
    """Run the command line that the page offers."""
    program, *arguments = shlex.split(tab.export("Command line").decode())
    with contextlib.chdir(folder):
        assert (program, main(arguments)) == ("cuvalence", 0)


def shows_state(tab, result):
    tab.shows("verdict", f"Oxidation state {result.oxidation_state:.2f}")
    tab.shows("verdict", f"{result.low:.2f} to {result.high:.2f}")


def test_dropped_spectra_are_fitted_refitted_or_explained(view, tmp_path):
    counts = counts_of([0, 0.7, 0.3])
    shifted = save_csv(tmp_path / "shifted.csv", ENERGY + 12, counts)
    unclear = save_csv(tmp_path / "unclear.csv", ENERGY, counts, header=f"energy,{MARKUP}")
    unclear.write_text(unclear.read_text().replace("\n", ",7\n").replace(",7\n", ",other\n", 1))
    with view() as tab:
        tab.shows("message", "2 GB")
        tab.drop(f"{MARKUP}.csv", "sample mounted at noon")
        tab.shows("cause", "This cannot be used")
        tab.shows("cause", "$$x$$.csv: ")

        tab.page.set_input_files("#chooser", shifted)
        tab.shows("verdict", "No answer: energy axis is off")
        tab.type("shift", "twelve")
        tab.shows("notice", "give a number of eV")
        tab.type("shift", "-12,0")
        shows_state(tab, cuvalence.fit(ENERGY, counts))
        tab.type("elements", "Cu2O")
        tab.page.get_by_text("Axis is calibrated").click()
        tab.shows("command-line", re.compile("predict shifted.csv.*Cu,O.*-12.*--calibrated"))
        expected = cuvalence.fit(ENERGY, counts, "Cu,O", calibrated=True)
        shows_state(tab, expected)
        tab.shows("verdict", "Cu(I) with Cu(II)")
        for curve, values in (("cu2", expected.components[2]), ("residual", expected.residual)):
            assert tab.column("curves", curve) == pytest.approx(values, abs=1)
        assert b"<svg" in tab.export("This fit: figure (SVG)")

        tab.type("shift", "0")
        tab.shows("verdict", "No answer")
        tab.page.set_input_files("#chooser", unclear)
        tab.shows("verdict", "unclear.csv")
        tab.press("What to read")
        tab.select("signal_column", "other")
        tab.shows("verdict", "No answer")
        tab.select("signal_column", MARKUP)
        shows_state(tab, expected)
        tab.shows("command-line", MARKUP)
        expect(tab.page.locator("img")).to_have_count(0)


def test_a_series_gives_the_numbers_of_its_command(view, tmp_path):
    (tmp_path / "run").mkdir()
    truth = np.linspace(2, 1, 9)
    for number, state in enumerate(truth):
        counts = counts_of([0, 2 - state, state - 1], seed=number)
        save_csv(tmp_path / "run" / f"scan_{30 * number}s.csv", ENERGY, counts)
    (tmp_path / "run" / f"{MARKUP}.txt").write_text("beam lost")
    with view("run") as tab:
        tab.shows("notice", f"{MARKUP}.txt")
        assert tab.column("tracks", "x").tolist() == list(range(0, 270, 30))
        assert tab.column("tracks", "oxidation_state") == pytest.approx(truth, abs=0.2)
        tab.click("tracks-fractions", 125, 0.5)
        tab.shows("verdict", "scan_120s.csv")
        tab.press("Next")
        tab.shows("verdict", "scan_150s.csv")

        (tmp_path / "run" / f"{MARKUP}.txt").unlink()
        tab.page.get_by_text("Fit as one series").click()
        tab.shows("verdict", re.compile("scan_150s.csv.*references learned"))
        tab.press("Standards")
        tab.select("standard-1", "scan_240s.csv")
        tab.select("standard-2", "scan_0s.csv")
        tab.shows("command-line", "--standards run/scan_240s.csv=1 run/scan_0s.csv=2")
        shown = tab.column("tracks", "oxidation_state")
        exported = rows_of(tab.export("Answers: table (CSV)"))
        assert tab.export("Series: figure (PDF)").startswith(b"%PDF")
        repeat(tab, tmp_path)
    written = rows_of((tmp_path / "answers.csv").read_bytes())
    assert [row | {"checksum": ""} for row in exported] == [
        row | {"checksum": ""} for row in written
    ]
    assert shown == pytest.approx([float(row["oxidation_state"]) for row in written], abs=1e-4)


def test_a_map_is_clicked_drawn_on_and_repeated(view, tmp_path):
    """Cu lies in the top 8 rows; below, Cu2O lies left of x = 15 and CuO right. Pixels are 2 nm."""
    y, x = np.indices((20, 30))
    state = np.where(y < 8, 0, np.where(x < 15, 1, 2))
    cube = counts_of(np.eye(3)[state], 300)
    axes = [(0, 2, "nm")] * 2
    images = [
        ("HAADF", state + 1.0, axes),
        ("EELS", cube.transpose(2, 0, 1), [(880, 0.25, "eV"), *axes]),
    ]
    maps = map_spectrum(cuvalence.read(save_dm(tmp_path / "map.dm4", images)))
    with view("map.dm4") as tab:
        tab.shows("verdict", "Pixel x 15, y 10")
        for place, colour in (((30, 6), 0), ((12, 28), 1), ((48, 28), 2)):
            assert tab.colour_at("picture", *place) == pytest.approx(
                rgb(STATE_COLOURS[colour]), abs=40
            )
        tab.click("picture", 8, 32)
        tab.shows("verdict", "Pixel x 4, y 16")
        shows_state(tab, maps.pixel_fit(16, 4))
        tab.click("survey", 50, 4)
        tab.shows("verdict", "Pixel x 25, y 2")
        tab.select("quantity", "Cu(I) fraction")
        expect(tab.page.locator(".map-legend .ramp")).to_be_visible()
        assert tab.colour_at("picture", 48, 28).max() < 50

        tab.press("Box")
        tab.drag("picture", (39, 21), (51, 35))
        tab.shows("verdict", "Region 1: the sum of 42 pixels")
        box = maps.region_fit((x >= 20) & (x <= 25) & (y >= 11) & (y <= 17))
        shows_state(tab, box)
        tab.shows("slick-row", f"{box.oxidation_state:.2f} ({box.low:.2f}")
        tab.page.locator(".slick-cell", has_text="Region 1").dblclick()
        tab.type("slick-cell", MARKUP)
        tab.shows("verdict", f"{MARKUP}: the sum")
        tab.press("Lasso")
        tab.drag("picture", (10, 2), (40, 2), (25, 12))
        tab.shows("verdict", re.compile(r"Region 1: the sum.*: Cu\(0\)"))
        tab.press("Line")
        tab.drag("picture", (8, 2), (8, 36))
        tab.shows("verdict", "Line 1 at 18 nm")
        tab.type("line-width", "5")
        tab.shows("slick-viewport", "18 × 5")
        tab.shows("verdict", "Line 1 at 18 nm")
        assert tab.column("profile", "oxidation_state") == pytest.approx(state[1:19, 4], abs=0.2)
        tab.click("profile-fractions", 4, 0.5)
        tab.shows("verdict", re.compile(r"Line 1 at 4 nm.*: Cu\(0\)"))

        tab.page.reload()
        tab.page.locator(".slick-cell", has_text="Region 1").click()
        tab.press("Delete")
        expect(tab.page.locator(".slick-row")).to_have_count(2)
        expect(tab.page.locator("img")).to_have_count(0)
        (tmp_path / "regions.json").write_bytes(tab.export("Regions and lines, to use again"))
        tables = {name: tab.export(f"{name}: table (CSV)") for name in ("Regions", "Profiles")}
        repeat(tab, tmp_path)
    for name, content in tables.items():
        written = rows_of((tmp_path / "maps" / f"{name.lower()}.csv").read_bytes())
        for shown, row in zip(rows_of(content), written, strict=True):
            assert same_cells(list(shown.values())[:12], list(row.values())[:12])


def test_a_watched_folder_extends_the_series(view, tmp_path):
    whole = save_csv(tmp_path / ".whole", ENERGY, counts_of([1, 0, 0])).read_text()
    with view("--watch", ".") as tab:
        tab.shows("cause", "Waiting for the first spectrum")
        save_csv(tmp_path / "scan1.csv", ENERGY, counts_of([0, 0, 1]))
        tab.shows("verdict", re.compile(r"scan1.csv.*: Cu\(II\)"))
        (tmp_path / "scan3.csv").write_text(whole[: whole.index("\n945,") + 6])
        tab.shows("status", "waiting for the rest of: scan3.csv")
        save_csv(tmp_path / "scan2.csv", ENERGY, counts_of([0, 1, 0]))
        tab.shows("summary", "2 spectra")
        (tmp_path / "scan3.csv").write_text(whole)
        tab.shows("verdict", re.compile(r"scan3.csv.*: Cu\(0\)"))
        assert tab.column("tracks", "oxidation_state") == pytest.approx([2, 1, 0], abs=0.2)
