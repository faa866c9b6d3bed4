"""A spectrum's data with the layout that suits it, binned a few rows at a time."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare import low_loss
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.channels import (
    Binned,
    Layout,
    Repaired,
    make_layout,
    repaired,
    safe_scale,
    to_bins,
)
from cuvalence.prepare.edge import Edge, extract
from cuvalence.prepare.repair import padding


@dataclass(frozen=True)
class Source:
    layout: Layout
    rows: np.ndarray  # (spectra, channels)
    scale: float
    low_energy: np.ndarray | None
    low_rows: np.ndarray | None  # one row for each spectrum, or one for all

    def binned(self, part: slice = slice(None)) -> Binned:
        return to_bins(self.layout, *self._rows_and_scattering(part))

    def repaired(self, part: slice) -> Repaired:
        """Without the bins, which take as long again."""
        return repaired(self.layout, *self._rows_and_scattering(part))

    def _rows_and_scattering(self, part: slice) -> tuple[np.ndarray, low_loss.Scattering | None]:
        rows, scattering = self.rows[part], None
        if self.low_energy is not None and self.low_rows is not None:
            low_rows = np.broadcast_to(self.low_rows, (len(self.rows), len(self.low_energy)))
            scattering = low_loss.analyse(self.low_energy, low_rows[part], self.layout.grid)
        return rows if self.scale == 1 else rows / self.scale, scattering

    def with_data(self, spectrum: Spectrum) -> "Source":
        """More spectra on the same axes, to be treated in the same way."""
        low_rows = _as_rows(spectrum.low_loss) if spectrum.low_loss else None
        return replace(self, rows=_as_rows(spectrum), low_rows=low_rows)

    def prepared(self, part: slice = slice(None)) -> tuple[Binned, Edge]:
        binned = self.binned(part)
        kernel = binned.scattering.kernel if binned.scattering else None
        return binned, extract(self.layout, binned.values, kernel)


def make_source(spectrum: Spectrum, grid: Grid, shift: float = 0.0) -> Source:
    """`shift` is added to the energies. Raises `UnusableAxis` if they cannot show a Cu edge."""
    rows, low = _as_rows(spectrum), spectrum.low_loss
    energy = np.where(padding(spectrum.energy + shift, rows), np.nan, spectrum.energy + shift)
    if low is None:
        return Source(make_layout(energy, grid), rows, safe_scale(rows), None, None)
    check_low_loss_shape(spectrum)
    low_rows = _as_rows(low)
    # The offset that all rows share goes into the axis, where it costs no interpolation.
    sample = low_loss.analyse(low.energy, low_rows[:: max(1, len(low_rows) // 32)], grid)
    common = float(np.median(sample.offset[sample.has_peak])) if sample.has_peak.any() else 0.0
    layout = make_layout(energy - common, grid, common)
    return Source(layout, rows, safe_scale(rows), low.energy, low_rows)


def check_low_loss_shape(spectrum: Spectrum) -> None:
    if (low := spectrum.low_loss) is None or low.count == 1:
        return
    shapes = low.intensity.shape[:-1], spectrum.intensity.shape[:-1]
    if shapes[0] != shapes[1]:
        raise InputError(
            f"low-loss spectra of shape {shapes[0]} for core-loss spectra of shape {shapes[1]}; "
            "give one for each, or one for all"
        )


def _as_rows(spectrum: Spectrum) -> np.ndarray:
    return np.asarray(spectrum.intensity).reshape(spectrum.count, len(spectrum.energy))
