"""Where this installation keeps the Snakefile, the default config and the corpus."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# A wheel carries them inside the package; a checkout has them beside `src`.
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
