"""Read a data set once, a block at a time, into repaired spectra on one energy axis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.progress import with_progress
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.datasets import curves
from cuvalence.datasets.blank import SUBTRACTED, without_blank
from cuvalence.datasets.parts import put
from cuvalence.datasets.store import Store
from cuvalence.datasets.survey import Survey, Surveyor
from cuvalence.prepare import notes
from cuvalence.prepare.axis import USED_RANGE
from cuvalence.prepare.edge import Edge
from cuvalence.prepare.low_loss import ZERO_LOSS_SEARCH
from cuvalence.prepare.source import Source, check_low_loss_shape, make_source

BLOCK_BYTES = 100_000_000  # of raw data at a time
BLOCK_SPECTRA = 65_536
MOST_CHANNELS = 640  # more are averaged in runs
FINEST_STEP = 0.1  # eV; the longest that such a run may be in the white line


@dataclass(frozen=True)
class Stack:
    energy: np.ndarray  # eV, with any shift
    shape: tuple[int, int]  # a series or a line scan is one row
    surveyor: Surveyor
    store: Store  # the spectra, less their projection on `backgrounds`
    survey: Survey
    scale: float  # the input's units in one of the store's
    notes: tuple[str, ...]

    @property
    def count(self) -> int:
        return self.store.rows

    @property
    def backgrounds(self) -> np.ndarray:
        return self.surveyor.backgrounds

    def spectra(self, rows: np.ndarray) -> np.ndarray:
        """With their backgrounds, in the store's units."""
        return self.store.take(rows) + self.survey.background[rows] @ self.backgrounds

    def like(self, spectra: np.ndarray) -> "Stack":
        """A stack of other rows on these channels, such as sums of this one's."""
        store = Store(*spectra.shape)
        rest, survey = self.surveyor(spectra.astype(np.float32), curves.squared_norms(spectra) > 0)
        store.write(0, rest)
        return replace(self, shape=(1, len(spectra)), store=store, survey=survey, notes=())


def read_stack(
    spectra: Sequence[Spectrum],
    options: Options,
    last: float = np.inf,
    blank: Spectrum | None = None,
) -> Stack:
    """The spectra share an axis and follow one another; they may be lazy.

    Channels above `last` eV are left out. Raises `UnusableAxis` if the axis cannot show a Cu edge.
    """
    blocks = [block for spectrum in spectra for block in _blocks(spectrum)]
    count, tallies = sum(spectrum.count for spectrum in spectra), []
    reader, survey, done = None, None, 0
    for spectrum, index in with_progress(blocks, "reading"):
        block = without_blank(_loaded(spectrum, index, options.shift), blank)
        if reader is None:
            reader = _Reader(
                make_source(block, options.fitting_model.grid, options.shift), last, count
            )
        read = partial(reader.read, reader.source.with_data(block), done)
        for part, tally in map_in_threads(read, chunks(block.count)):
            survey, done = put(survey, count, done, part), done + len(part.valid)
            tallies.append(tally)
    assert reader is not None and survey is not None
    shape = tuple(size for size in spectra[0].intensity.shape[:-1] if size > 1)
    described = notes.describe(reader.source.layout.axis, notes.total(tallies))
    return Stack(
        reader.energy,
        shape if len(shape) == 2 and len(spectra) == 1 else (1, done),
        reader.surveyor,
        reader.store,
        survey,
        reader.source.scale,
        (*[SUBTRACTED] * (blank is not None), *described),
    )


class _Reader:
    def __init__(self, source: Source, last: float, count: int) -> None:
        # Without its rows, which would stay in memory.
        self.source, layout = replace(source, rows=source.rows[:0].copy()), source.layout
        self.channels = layout.axis.energy[: layout.fitted_channels.stop]
        self.channels = self.channels[self.channels <= last]
        self.runs = _runs(self.channels)
        self.energy = self._merged(self.channels[None])[0]
        sample = source.repaired(slice(None, None, 1 + len(source.rows) // 64)).channels
        sample = self._merged(sample[:, : len(self.channels)]).astype(float)
        self.surveyor = Surveyor(self.energy, sample)
        self.store = Store(count, len(self.energy))

    def read(self, source: Source, start: int, part: slice) -> tuple[Survey, notes.Tally]:
        done, edge = (
            (source.repaired(part), None) if source.low_rows is None else source.prepared(part)
        )
        spectra = done.channels[:, : len(self.channels)]
        if edge is not None:
            spectra -= self._plural_scattering(edge)
        rest, survey = self.surveyor(self._merged(spectra), ~done.no_data)
        self.store.write(start + part.start, rest)
        if done.scattering:
            survey.zero_loss[:] = done.scattering.offset
        return survey, notes.tally_channels(done)

    def _plural_scattering(self, edge: Edge) -> np.ndarray:
        covered = edge.layout.covered
        removed = edge.as_measured - edge.values[:, covered]
        return curves.interpolated(edge.layout.grid.centres[covered], removed, self.channels)

    def _merged(self, rows: np.ndarray) -> np.ndarray:
        if len(self.runs) == rows.shape[1]:
            return rows
        lengths = np.diff(self.runs, append=rows.shape[1])
        return np.add.reduceat(rows, self.runs, axis=1) / lengths.astype(rows.dtype)


def _runs(energy: np.ndarray) -> np.ndarray:
    """Where each run of channels to be averaged begins."""
    if len(energy) <= MOST_CHANNELS:
        return np.arange(len(energy))
    length = max(1, round(FINEST_STEP / float(np.quantile(np.diff(energy), 0.5))))
    return np.arange(0, len(energy), length)


def _blocks(spectrum: Spectrum) -> Iterator[tuple[Spectrum, tuple]]:
    """Indices of consecutive blocks: whole rows and file chunks where they fit, else parts."""
    check_low_loss_shape(spectrum)
    data, low = spectrum.intensity, spectrum.low_loss
    size = (data.nbytes + (low.intensity.nbytes if low else 0)) / spectrum.count
    most, shape = max(1, min(int(BLOCK_BYTES / size), BLOCK_SPECTRA)), data.shape[:-1]
    if spectrum.count <= most:
        yield spectrum, ()
        return
    split = next(axis for axis in range(len(shape)) if np.prod(shape[axis + 1 :]) <= most)
    length = most // int(np.prod(shape[split + 1 :]))
    chunk = getattr(data, "chunksize", (1,) * len(shape))[split]
    length -= length % chunk if length > chunk else 0
    for outer in np.ndindex(shape[:split]):
        for start in range(0, shape[split], length):
            yield spectrum, (*outer, slice(start, start + length))


def _loaded(spectrum: Spectrum, index: tuple, shift: float) -> Spectrum:
    """One block, with only the channels that can be used."""
    margin, low_loss = 1.0, spectrum.low_loss
    if low_loss is not None:
        margin, own = ZERO_LOSS_SEARCH, index if low_loss.count > 1 else ()
        low_loss = _within(low_loss, own, -margin, USED_RANGE[1] - USED_RANGE[0] + margin)
    low, high = np.add(USED_RANGE, [-margin, margin]) - shift
    return replace(_within(spectrum, index, low, high), low_loss=low_loss)


def _within(spectrum: Spectrum, index: tuple, low: float, high: float) -> Spectrum:
    inside = np.flatnonzero((spectrum.energy >= low) & (spectrum.energy <= high))
    kept = slice(inside[0], inside[-1] + 1) if inside.size > 8 else slice(None)
    # Sliced in one go, a lazy array reads no more than is asked for.
    intensity = np.asarray(spectrum.intensity[(*index, ..., kept)])
    return replace(spectrum, energy=spectrum.energy[kept], intensity=intensity)
