"""The user's own standards as references."""

from dataclasses import dataclass

from cuvalence.core.spectrum import Spectrum


@dataclass(frozen=True)
class Standard:
    spectrum: Spectrum  # one spectrum; its `name` labels the reference
    state: float  # as claimed; a number between two states means a mixture of them
