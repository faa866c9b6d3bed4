"""What the page says about the state of the workspace, as HTML."""

import time
from collections.abc import Sequence
from pathlib import Path

from cuvalence.core.errors import AmbiguousInput
from cuvalence.viewer.contents import Problem, Spectra
from cuvalence.viewer.parts import text
from cuvalence.viewer.transfers import UPLOAD_LIMIT
from cuvalence.viewer.workspace import Workspace

BRIEF = 0.3  # seconds; shorter work shows no progress
MOST_NAMED = 3  # files in a notice
WELCOME = f"""<div class="centred"><h2>Drop files here</h2>
<p>A Cu L<sub>2,3</sub> spectrum, a series or a spectrum image, from EELS or XAS.</p>
<p class="quiet">They stay on this computer. Up to {UPLOAD_LIMIT};
for more, run <code>cuvalence view FILE</code> or <code>FOLDER</code>.</p></div>"""


def in_place_of_a_fit(workspace: Workspace) -> str:
    contents, error, cause = workspace.contents, None, ""
    heading = "Waiting for the first spectrum" if workspace.is_watching else "Opening…"
    if isinstance(contents, Problem):
        heading, error, cause = "This cannot be used", contents.error, str(contents.error)
    elif isinstance(contents, Spectra) and contents.batch.answers:
        first = contents.batch.answers[0]
        heading, error, cause = "No file can be used", first.error, f"{first.file}: {first.error}"
    if isinstance(error, AmbiguousInput):
        heading = "Choose what to read, in the bar above"
    cause = workspace.uploads.without_folder(cause)
    return f'<div class="centred"><h2>{heading}</h2><p>{text(cause)}</p></div>'


def notices(workspace: Workspace) -> str:
    lines, contents = [workspace.uploads.without_folder(workspace.notice)], workspace.contents
    if isinstance(contents, Spectra):
        unusable = [answer.file for answer in contents.batch.answers if answer.error]
        lines.append(_naming("Not usable (choose one in the menu to see why)", unusable))
        lines.append(_naming("Spectrum images (choose one in the menu to map it)", contents.images))
    return "<br>".join(text(line) for line in lines if line)


def has_long_job(workspace: Workspace) -> bool:
    since = job.busy_since if (job := workspace.busy) else None
    return since is not None and time.monotonic() - since > BRIEF


def status(workspace: Workspace) -> str:
    job, contents, markup = workspace.busy, workspace.contents, ""
    if job and has_long_job(workspace):
        value = f'value="{job.share:.2f}"' if 0 < job.share < 1 else ""
        markup = f"{text(job.stage.capitalize())} <progress {value}></progress>"
    elif isinstance(contents, Spectra) and workspace.is_watching:
        words = ("● Watching", _naming("waiting for the rest of", contents.waiting))
        markup = f'<span class="one-line">{text("; ".join(filter(None, words)))}</span>'
    elif workspace.request.watch:
        markup = "Not watching; change any setting to go on"
    return f'<div class="status">{markup}</div>'


def _naming(words: str, files: Sequence[Path]) -> str:
    names = ", ".join(file.name for file in files[:MOST_NAMED])
    more = f" and {len(files) - MOST_NAMED:,} more" if len(files) > MOST_NAMED else ""
    return f"{words}: {names}{more}" if files else ""
