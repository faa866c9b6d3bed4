"""`cuvalence view`."""

import asyncio
import gc
import signal
import tempfile
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from cuvalence.cli.arguments import add_analysis_arguments, settings_from
from cuvalence.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="files or folders; or drop them later"
    )
    parser.add_argument("--watch", action="store_true", help="follow files as they appear or grow")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=port, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--average", type=int, metavar="N", help="as for `cuvalence map`")
    parser.add_argument("--regions", type=Path, metavar="FILE", help="regions saved earlier")
    add_analysis_arguments(parser)


def port(text: str) -> int:
    if not 0 <= (number := int(text)) < 2**16:
        raise ValueError(text)
    return number


def run(options: Namespace) -> int:
    if find_spec("bokeh") is None:
        raise InputError('the viewer needs Bokeh; install it with: pip install "cuvalence[view]"')
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that uploads are removed
    folder = tempfile.TemporaryDirectory(prefix="cuvalence-", ignore_cleanup_errors=True)
    with folder as scratch, suppress(KeyboardInterrupt):  # the ordinary way to stop
        asyncio.run(_serve(options, Path(scratch)))
    return 0


async def _serve(options: Namespace, scratch: Path) -> None:
    from cuvalence.maps.regions import read_shapes
    from cuvalence.viewer.contents import Request
    from cuvalence.viewer.server import serving
    from cuvalence.viewer.workspace import Workspace

    settings = settings_from(options)
    if options.watch and not options.files:
        raise InputError("nothing to watch; give a folder")
    request = Request(tuple(options.files), settings, options.average, options.watch)
    workspace = Workspace(request, scratch, options.regions and read_shapes(options.regions))
    async with serving(workspace, options.port) as address:
        print(f"{address}\nOpen this address in a browser. Ctrl-C stops the viewer.", flush=True)
        gc.freeze()  # collecting garbage among the libraries' objects would stall the page
        workspace.ask(request)
        if not options.no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()
