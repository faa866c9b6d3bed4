"""What built a model, in a form that shows when it has gone stale."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cuvalence import storage
from cuvalence.lab.pipeline.fingerprint import fingerprint
from cuvalence.lab.training.theory import Assumptions

SCRIPTS = ("sites.py", "labels.py", "spectra.py", "default_model.py")  # from shards to the model


def origin(
    scripts: storage.PathLike, data: Iterable[storage.PathLike], assumptions: Assumptions, seed: int
) -> dict[str, Any]:
    """`scripts` is the workflow's folder of them; `data` are the shards and the common phases."""
    return {
        "code": fingerprint(*(Path(scripts, name) for name in SCRIPTS)),
        "data": {Path(path).name: storage.file_digest(path) for path in data},
        "recipe": assumptions.recipe.model_dump(mode="json"),
        "calibration": assumptions.calibration.model_dump(mode="json"),
        "seed": seed,
    }
