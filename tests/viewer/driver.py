"""Runs `cuvalence view` and works its page in Chromium, as a user would.

The viewer's benchmark and the manual's screenshot use it too.
"""

import io
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 120_000  # for a machine under load
MODEL = "name => Bokeh.documents[0].get_model_by_name(name)"

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    offline = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    offline.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*offline, "--disable-gpu"])


@contextmanager
def running(*arguments, **options):
    """Yields the process and the address that it printed."""
    command = [sys.executable, "-m", "cuvalence", "view", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGTERM)


class Tab:
    def __init__(self, browser, address, **options):
        self.page = browser.new_page(**{"viewport": LAPTOP} | options)
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        assert self.page.goto(address).ok
        self.page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")

    def shows(self, part, text):
        """Waits until the part with this CSS class holds the text."""
        expect(self.page.locator(f".{part}").first).to_contain_text(text)

    def type(self, part, text):
        field = self.page.locator(f".{part} input")
        field.fill(text)
        field.press("Enter")

    def select(self, part, label):
        self.page.locator(f".{part} select").select_option(label=label)

    def press(self, label):
        self.page.get_by_role("button", name=label).click()

    def drop(self, name, text):
        script = """([name, text]) => {
            const dataTransfer = new DataTransfer()
            dataTransfer.items.add(new File([text], name))
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))
        }"""
        self.page.evaluate(script, [name, text])

    def column(self, source, name):
        values = self.page.evaluate(f"Array.from(({MODEL})('{source}').data['{name}'])")
        return np.array(values, float)

    def on_screen(self, plot, x, y):
        """Where the plot has drawn these coordinates, once they stay put for a few frames."""
        script = f"""([name, x, y, seen]) => {{
            const view = Bokeh.index.find_one(({MODEL})(name))
            const {{left, top, width}} = view.canvas_view.el.getBoundingClientRect()
            const {{x_scale, y_scale}} = view.frame
            const place = [left + x_scale.compute(x), top + y_scale.compute(y)]
            seen.push(String(place))
            return width && place.every(isFinite) && seen.at(-4) == seen.at(-1) && place
        }}"""
        return self.page.wait_for_function(script, arg=[plot, x, y, []]).json_value()

    def colour_at(self, plot, x, y):
        left, top = self.on_screen(plot, x, y)
        picture = self.page.screenshot(clip={"x": left, "y": top, "width": 2, "height": 2})
        return np.asarray(Image.open(io.BytesIO(picture)))[0, 0, :3]

    def click(self, plot, x, y):
        self.page.mouse.click(*self.on_screen(plot, x, y))

    def drag(self, plot, *points):
        mouse, (first, *rest) = self.page.mouse, [self.on_screen(plot, *p) for p in points]
        mouse.move(*first)
        mouse.down()
        for point in rest:
            mouse.move(*point, steps=2)
        mouse.up()

    def export(self, label):
        """The file's content."""
        with self.page.expect_download() as download:
            self.select("export", label)
        return download.value.path().read_bytes()
