"""A drawing as the content of a file."""

from cuvalence.core.errors import InputError
from cuvalence.plots.drawing import Drawing

FORMATS = ("png", "pdf", "svg")


def encoded(drawing: Drawing, kind: str) -> bytes:
    """`kind` is one of `FORMATS`."""
    if kind not in FORMATS:
        raise InputError(f"cannot write a picture as {kind!r}; choose {', '.join(FORMATS)}")
    if kind == "png":
        from cuvalence.plots.raster import png

        return png(drawing)
    from cuvalence.plots.vector import vector

    return vector(drawing, kind)
