"""Stream a spectrum image into the model's bins, a band of rows at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from cuvalence.core.progress import with_progress
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.prepare import notes
from cuvalence.prepare.axis import USED_RANGE, Grid
from cuvalence.prepare.channels import Layout
from cuvalence.prepare.low_loss import ZERO_LOSS_SEARCH
from cuvalence.prepare.source import Source, check_low_loss_shape, make_source

READ_BYTES = 150_000_000  # of raw data at a time
BAND_PIXELS = 65_536  # of binned data at a time
MEMORY_BYTES = 300_000_000  # larger binned cubes go to a scratch file
AXIS_SEARCH = 26.0  # eV kept either side, so that a misplaced edge can still be found


@dataclass(frozen=True)
class Cube:
    """A line scan has one column."""

    layout: Layout
    values: Any  # (rows, columns, bins), followed by the scattering kernel if there is one
    valid: np.ndarray
    scale: float
    mean: Spectrum  # raw
    zero_loss: np.ndarray | None  # eV
    tally: notes.Tally

    @property
    def bins(self) -> int:
        return self.layout.weights.shape[1]

    def bands(self) -> list[slice]:
        return row_bands(len(self.valid), max(1, BAND_PIXELS // self.valid.shape[1]))


def row_bands(rows: int, height: int) -> list[slice]:
    return [slice(start, min(start + height, rows)) for start in range(0, rows, height)]


@contextmanager
def binned_cube(spectrum: Spectrum, grid: Grid, shift: float) -> Iterator[Cube]:
    check_low_loss_shape(spectrum)
    spectrum = _cropped(
        spectrum, USED_RANGE[0] - shift - AXIS_SEARCH, USED_RANGE[1] - shift + AXIS_SEARCH
    )
    if low := spectrum.low_loss:
        reach = grid.last - grid.first + 2 * ZERO_LOSS_SEARCH
        spectrum = replace(spectrum, low_loss=_cropped(low, -ZERO_LOSS_SEARCH, reach))
    with (
        tempfile.TemporaryDirectory(prefix="cuvalence-") as folder,
        h5py.File(Path(folder, "cube"), "w") as scratch,
    ):
        yield _fill(spectrum, grid, shift, scratch)


def _cropped(spectrum: Spectrum, low: float, high: float) -> Spectrum:
    """So that less is read from disk. Rows already in memory would only have to be copied."""
    if isinstance(spectrum.intensity, np.ndarray) and spectrum.intensity.flags.c_contiguous:
        return spectrum
    inside = np.flatnonzero((spectrum.energy >= low) & (spectrum.energy <= high))
    kept = slice(inside[0], inside[-1] + 1) if inside.size > 1 else slice(None)
    return replace(spectrum, energy=spectrum.energy[kept], intensity=spectrum.intensity[..., kept])


def _band(spectrum: Spectrum, rows: slice) -> Spectrum:
    low = spectrum.low_loss
    if low is not None and low.count > 1:
        low = _band(low, rows)
    return replace(spectrum, intensity=np.ascontiguousarray(spectrum.intensity[rows]), low_loss=low)


def _band_height(spectrum: Spectrum) -> int:
    """As many rows as fit, in whole chunks of the file where possible."""
    data = spectrum.intensity
    row_bytes = data.nbytes + (spectrum.low_loss.intensity.nbytes if spectrum.low_loss else 0)
    height = max(
        1, min(READ_BYTES * len(data) // row_bytes, 4 * BAND_PIXELS * len(data) // spectrum.count)
    )
    chunk = getattr(data, "chunksize", (1,))[0]
    return height - height % chunk if height > chunk else height


def _fill(spectrum: Spectrum, grid: Grid, shift: float, scratch: h5py.File) -> Cube:
    shape = len(spectrum.intensity), spectrum.count // len(spectrum.intensity)
    valid, zero_loss = np.zeros(shape, bool), np.zeros(shape, np.float32)
    total = np.zeros(len(spectrum.energy))
    tallies: list[notes.Tally] = []
    source: Source | None = None
    for rows in with_progress(row_bands(shape[0], _band_height(spectrum)), "reading"):
        band = _band(spectrum, rows)
        if source is None:
            source = make_source(band, grid, shift)
            size = (
                *shape,
                source.layout.weights.shape[1] + len(grid.centres) * bool(band.low_loss),
            )
            fits = 4 * np.prod(size) < MEMORY_BYTES
            values = (
                np.empty(size, np.float32) if fits else scratch.create_dataset("values", size, "f4")
            )
        source = source.with_data(band)
        parts = map_in_threads(source.binned, chunks(band.count))
        rows_of = [
            np.hstack([p.values, p.scattering.kernel]) if p.scattering else p.values for p in parts
        ]
        values[rows] = np.concatenate(rows_of).reshape(-1, *size[1:])
        valid[rows].flat[:] = ~np.concatenate([part.no_data for part in parts])
        if band.low_loss:
            zero_loss[rows].flat[:] = np.concatenate(
                [p.scattering.offset for p in parts if p.scattering]
            )
        sample = source.rows[:: 1 + spectrum.count // 1000]
        total += np.nan_to_num(sample.astype(float), posinf=0, neginf=0).sum(axis=0)
        tallies += map(notes.tally_channels, parts)
    assert source is not None
    mean = Spectrum(spectrum.energy + shift - source.layout.zero_loss, total)
    offsets = zero_loss if spectrum.low_loss else None
    return Cube(source.layout, values, valid, source.scale, mean, offsets, notes.total(tallies))
