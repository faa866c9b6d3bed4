"""Neighbourhoods of spectra that are stored in one list, row after row."""

import numpy as np


def around(spectra: np.ndarray, shape: tuple[int, int], reach: int) -> tuple[np.ndarray, ...]:
    """The indices in a square about each spectrum, and which of them lie inside the image."""
    down, across = (np.arange(-r, r + 1) for r in (min(reach, size - 1) for size in shape))
    row, column = np.divmod(spectra, shape[1])
    rows, columns = row[:, None, None] + down[:, None], column[:, None, None] + across
    inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    size = (len(spectra), len(down) * len(across))
    return np.where(inside, rows * shape[1] + columns, 0).reshape(size), inside.reshape(size)


def box_sum(values: np.ndarray, shape: tuple[int, int], width: int) -> np.ndarray:
    """Of the rows of `values` in a square of odd width about each one."""
    image = values.reshape(*shape, -1)
    for axis in (0, 1):
        source, image = image.swapaxes(0, axis), image.copy()
        total = image.swapaxes(0, axis)
        for step in range(1, min(width // 2 + 1, shape[axis])):
            total[step:] += source[:-step]
            total[:-step] += source[step:]
    return image.reshape(values.shape)


def block_members(shape: tuple[int, int], side: int) -> np.ndarray:
    """The indices in each whole block of a tiling.

    Blocks are as near square as the shape allows, and hold about `side` squared spectra.
    """
    height = min(side, shape[0])
    width = min(side * side // height, shape[1])
    rows, columns = shape[0] // height, shape[1] // width
    corners = (np.arange(rows)[:, None] * height * shape[1] + np.arange(columns) * width).ravel()
    return corners[:, None] + (np.arange(height)[:, None] * shape[1] + np.arange(width)).ravel()
