"""From a file to its maps: the work of `cuvalence map`, as a function."""

from pathlib import Path

from cuvalence.analysis import files
from cuvalence.analysis.settings import Settings
from cuvalence.core.errors import naming
from cuvalence.core.spectrum import Spectrum
from cuvalence.maps.mapping import Maps, map_spectrum


def read_map(path: Path, settings: Settings) -> Spectrum:
    """Large data stay on disk."""
    with naming(path):
        spectrum = files.read_one(path, settings.selection, settings.options)
    return settings.with_chosen_low_loss(spectrum)


def map_with(spectrum: Spectrum, settings: Settings, average: int | None = None) -> Maps:
    options, companions = settings.options, settings.companions
    return map_spectrum(
        spectrum,
        options.elements,
        model=options.model,
        shift=options.shift,
        average=average,
        calibrated=options.calibrated,
        standards=companions.standards or None,
        blank=companions.blank,
    )
