"""Make docs/viewer.png by following the example in docs/viewer.md. Needs Chromium on the PATH."""

import sys
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests" / "viewer"))
from driver import Tab, chromium, running  # noqa: E402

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
    tab.page.screenshot(path=DOCS / "viewer.png")
