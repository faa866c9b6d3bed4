"""How soon the page answers, how far the live object runs ahead, and what a large map costs.

    python benchmarks/viewer.py [SCALE] [PART ...]

SCALE multiplies the numbers of pixels and files; 0.05 is a quick check. The parts are live, map,
watch and memory; the last writes 4.3 GB to the temporary folder. Delays are measured inside
Chromium, from the release of the mouse or the closing of the file until the plot has been painted.
The data are simulated.
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import psutil

from cuvalence import Live
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.exports.images import hspy
from cuvalence.maps.demo import simulate_particle, simulate_series

sys.path.append(str(Path(__file__).parents[1] / "tests" / "viewer"))
from driver import MODEL, Tab, chromium, running

DETECTOR_RATE = 3000  # spectra a second
CHANNELS, COUNTS = 1024, 30
REPEATS = 15
WHEN_PAINTED = f"""([source, plot]) => {{
    const model = {MODEL}, now = () => performance.timeOrigin + performance.now()
    const changed = model(source).properties.data.change
    addEventListener("pointerup", () => (window.released = now()), {{capture: true, once: true}})
    const once = (signal, act) => signal.connect(function f() {{ signal.disconnect(f); act() }})
    window.painted = null
    once(changed, () => once(Bokeh.index.find_one(model(plot)).repainted, () => (painted = now())))
}}"""


def report(name, delays):
    print(f"{name:52}median {np.median(delays):4.0f} ms, worst {max(delays):4.0f} ms", flush=True)


def write_map(path, particle, tiles=1):
    """The particle, repeated so many times along each side."""
    axes = (*particle.axes, SeriesAxis("Energy loss", particle.energy, "eV"))
    path.write_bytes(hspy(particle.intensity[:1, :1], axes, "particle", navigation=2))
    rows, columns, _ = particle.intensity.shape
    with h5py.File(path, "r+") as file:
        (signal,) = file["Experiments"].values()
        del signal["data"]
        shape = tiles * rows, tiles * columns, CHANNELS
        data = signal.create_dataset("data", shape, "f4", chunks=(1, columns, CHANNELS))
        for axis, size in enumerate(data.shape):
            signal[f"axis-{axis}"].attrs["size"] = size
        for row in range(len(data)):
            data[row] = np.tile(particle.intensity[row % rows], (tiles, 1))
    return path


def delay_of(tab, act, source="curves", plot="fit"):
    tab.page.evaluate(WHEN_PAINTED, [source, plot])
    act()
    delay = tab.page.wait_for_function("painted && painted - released").json_value()
    time.sleep(0.5)  # or the next click would make a double one
    return delay


def browse(tab, width, name):
    """Click on pixels, and draw boxes of a half to nine tenths of the width, in nm."""
    rng = np.random.default_rng(0)
    tab.shows("verdict", "Pixel")
    places = width * rng.uniform(0.3, 0.7, (REPEATS, 2))
    report(
        f"{name}: a pixel", [delay_of(tab, lambda p=p: tab.click("picture", *p)) for p in places]
    )
    tab.press("Box")
    boxes = width * rng.uniform([[0.05], [0.75]], [[0.25], [0.95]], (REPEATS, 2, 2))
    report(f"{name}: a region", [delay_of(tab, lambda b=b: tab.drag("picture", *b)) for b in boxes])
    tab.press("Line")
    delays = [
        delay_of(tab, lambda b=b: tab.drag("picture", *b), "profile", "profile-fractions")
        for b in boxes[:5]
    ]
    report(f"{name}: a profile", delays)


def live(particle, scale, folder):
    cube = particle.intensity
    for name, every_line in (
        ("the result that `add` returns", False),
        ("`result` after each", True),
    ):
        acquisition, start = Live(particle.energy, cube.shape[:2]), time.perf_counter()
        for line in cube:
            acquisition.add(line)
            if every_line:
                acquisition.result()
        rate = particle.count / (time.perf_counter() - start)
        print(f"{f'Live, line by line, {name}':52}{rate / DETECTOR_RATE:.1f} times the detector")


def map_(particle, scale, folder):
    side = len(particle.intensity)
    with chromium() as browser, running(write_map(folder / "map.hspy", particle)) as (_, address):
        browse(Tab(browser, address), side * particle.axes[0].step, f"{side} × {side} map")


def watch(particle, scale, folder):
    series, rng = simulate_series()[0], np.random.default_rng(0)

    def write(number):
        scan = rng.normal(series.intensity[number % len(series.intensity)], 0.02)
        columns, path = np.column_stack([series.energy, scan]), folder / f"scan_{30 * number}s.csv"
        np.savetxt(path, columns, "%.6g", ",", header="energy,intensity", comments="")
        return path

    written = 0
    for earlier in (5, max(round(5000 * scale), 5 + REPEATS)):
        for path in map(write, range(written, earlier)):
            os.utime(path, (time.time() - 3600,) * 2)
        with chromium() as browser, running("--watch", folder) as (_, address):
            tab, delays, written = Tab(browser, address), [], earlier + REPEATS
            tab.shows("summary", f"{earlier:,} spectra")
            for number in range(earlier, written):
                time.sleep(rng.uniform(0.5, 0.7))
                tab.page.evaluate(WHEN_PAINTED, ["curves", "fit"])
                write(number)
                closed = 1000 * time.time()
                delays.append(tab.page.wait_for_function("painted").json_value() - closed)
            report(f"a new file after {earlier:,}", delays)


def memory(particle, scale, folder):
    path, sizes = write_map(folder / "large.hspy", particle, tiles=4), []
    with chromium() as browser, running(path) as (process, address):

        def sample():
            server = psutil.Process(process.pid)
            while not finished.wait(0.02):
                sizes.append(server.memory_info().rss)

        finished, sampler = threading.Event(), threading.Thread(target=sample, daemon=True)
        sampler.start()
        tab, name = Tab(browser, address), f"{path.stat().st_size / 1e9:.1f} GB map"
        browse(tab, 4 * len(particle.intensity) * particle.axes[0].step, name)
        tab.type("elements", "Cu,O")
        tab.shows("command-line", "--elements")
        finished.set()
        sampler.join()
    print(f"{f'{name}, browsed and refitted':52}at most {max(sizes) / 1e9:.2f} GB in the server")


def main(scale, names):
    parts = {"live": live, "map": map_, "watch": watch, "memory": memory}
    side = round(256 * scale**0.5)
    particle = simulate_particle((side, side), CHANNELS, COUNTS)[0]
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](particle, scale, Path(folder))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1.0, sys.argv[2:])
