"""The choices that every way of analysing spectra shares, checked once."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real

import numpy as np

from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.core.result import Provenance
from cuvalence.models import load_model, shipped_model
from cuvalence.models.protocol import Model, Request
from cuvalence.storage import PathLike


@dataclass(frozen=True)
class Options:
    model: Model = field(default_factory=shipped_model)
    elements: frozenset[str] | None = None
    shift: float = 0.0  # eV added to the energies
    calibrated: bool = False
    closest: int = 0

    @classmethod
    def checked(
        cls,
        model: Model | PathLike | None = None,
        elements: str | Iterable[str] | None = None,
        shift: float = 0.0,
        calibrated: bool = False,
        closest: int = 0,
    ) -> "Options":
        """From a caller's arguments. Raises `InputError` if one is malformed."""
        if not isinstance(shift, Real) or not np.isfinite(shift):
            raise InputError(f"the shift is {shift!r}; give a number of eV")
        if not isinstance(closest, Integral) or closest < 0:
            raise InputError(f"closest is {closest!r}; give a whole number of materials")
        if model is None or isinstance(model, str | os.PathLike):
            model = load_model(model)
        elif not hasattr(model, "assess"):
            raise InputError(f"the model is {model!r}; give a path, or what `load_model` returned")
        return cls(model, parse_elements(elements), float(shift), bool(calibrated), int(closest))

    @property
    def fitting_model(self) -> Model:
        """The model that says whether a curve is a Cu edge at all."""
        return self.model if self.model.fits_data else shipped_model()

    def request(self, with_curves: bool = False) -> Request:
        return Request(self.elements, self.calibrated, self.closest, with_curves)

    @property
    def provenance(self) -> Provenance:
        elements = self.elements and ",".join(sorted(self.elements))
        options = {"elements": elements, "shift": self.shift, "calibrated": self.calibrated}
        return Provenance(self.model.label, options)
