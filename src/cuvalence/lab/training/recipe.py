"""The typed recipe: every prior of the default model."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from cuvalence.core.errors import InputError
from cuvalence.physics.kinds import KINDS
from cuvalence.physics.line_shapes import PARAMETERS
from cuvalence.storage import PathLike

Share = Annotated[float, Field(ge=0, le=1)]
Range = tuple[float, float]


class Normal(NamedTuple):
    mean: float
    deviation: float


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Training(Section):
    examples: PositiveInt
    """Simulated measurements of Cu; a fifth as many impostors are added."""
    epochs: PositiveInt
    """Passes over the examples."""
    layers: list[PositiveInt]
    """Widths of the hidden layers of the network that proposes the fit."""
    screen_layers: list[PositiveInt]
    """The same for the network that names what else a curve may be."""
    held_out: Share
    """Of the uncommon formulas: half calibrate the intervals, and half are kept for testing."""
    leave_out: list[str]
    """Formulas to keep out of training altogether."""


class Theory(Section):
    usual: dict[str, Normal]
    """Each parameter of `LineShape` across materials, unless a kind says otherwise."""
    ripple: float
    """FEFF's relative error at each knot, once the parameters have done what they can."""
    laboratory_scatter: float
    """How much one compound varies between laboratories, as a share of those deviations."""
    tail_weight: float
    """The log deviation of a factor on each draw's errors; some specimens are far from usual."""
    kinds: dict[str, dict[str, Normal]]
    """For each kind of Cu site, the parameters that differ from the usual."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        named = {name for kind in self.kinds.values() for name in kind}
        if wrong := (set(self.usual) ^ set(PARAMETERS)) | (named - set(PARAMETERS)):
            raise ValueError(f"unknown or missing parameters: {sorted(wrong)}")
        if wrong := set(self.kinds) ^ set(KINDS):
            raise ValueError(f"unknown or missing kinds: {sorted(wrong)}")
        return self

    def prior(self, kind: str) -> list[Normal]:
        return [self.kinds[kind].get(name, self.usual[name]) for name in PARAMETERS]


class Series(Section):
    share: Share
    """Of all specimens."""
    kinds: list[str]
    """The kinds of Cu site that turn into each other here."""
    present: list[Share]
    """The chance that each is there at all."""
    amounts: list[float]
    """Weights of the Dirichlet distribution that divides the atoms among those present."""
    caution: float = 1.0
    """Extra weight in training the intervals, so that they also cover a rare look-alike."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if wrong := set(self.kinds) - set(KINDS):
            raise ValueError(f"unknown kinds: {sorted(wrong)}")
        if not len(self.kinds) == len(self.present) == len(self.amounts):
            raise ValueError("kinds, present and amounts must be equally long")
        return self


class Specimens(Section):
    series: list[Series]
    """What specimens are made of. The shares are model-labelled estimates, not counts."""
    common_share: Share
    """Of each kind's draws, those that go to the table of common phases."""
    site_polarisation: float
    """The log deviation of one cuprate site's polarisation from the others'."""
    polarised_share: Share
    """Of cuprates, those measured as oriented crystals or films."""
    polarisation: Range
    """The factor on their lines against the continuum, which polarisation changes too."""
    with_elements: Share
    """Of the specimens, those whose elements the user lists."""
    with_calibration: Share
    """Those whose energy axis the user declares calibrated."""
    converted_share: Share
    """Of Cu, its oxides and Cu(III), those that formed from, or lie on, another listed compound."""
    unbound_elements: Share
    """Lists that include supports and reactants, to which Cu is not bound."""
    forgotten_oxygen: Share
    """Lists that omit oxygen."""


class Overlaps(Section):
    unlisted_share: Share
    """For each of Pr, Ce and Ti, the spectra that show it although it is not listed."""
    listed_share: Share
    """For each, the specimens that hold it beside Cu's own phases."""
    shown_share: tuple[Share, Share, Share]
    """Of the specimens that hold Pr, Ce or Ti, those whose spectrum shows it."""
    height: Range
    """In Cu edge steps, drawn evenly in the logarithm."""
    praseodymium_height: Range
    """The same for a specimen that holds Pr, up to the most that leaves Cu readable."""
    praseodymium_position: Range
    """Of M5; EELS and XAS calibrations differ."""
    praseodymium_width: Range
    """FWHM of its multiplet."""
    praseodymium_split: Range
    """From M5 to M4."""
    praseodymium_m4_height: Range
    """Beside M5's."""
    praseodymium_shoulders: Range
    """Beside their peaks; a negative draw means none."""
    cerium_position: Range
    """Of M5."""
    cerium_plasmon: Range
    """The loss that carries Ce M4 under Cu L3: ceria's 5p excitation."""
    cerium_width: Range
    """FWHM after that loss."""
    titanium_position: Range
    """Of the first L3 line in second order."""
    titanium_width: Range
    """FWHM of its eg lines in second order."""
    neighbour_share: Share
    """Spectra with La, Ni or Ce edges just below, or Nd just above."""
    neighbour_height: Range
    """In Cu edge steps."""


class Instrument(Section):
    calibration_error: float
    """The largest offset of an axis that is declared calibrated."""
    careful_share: Share
    """Of the other axes, those calibrated on a standard all the same."""
    careful_offset: float
    """Their deviation."""
    offset: float
    """The deviation of the rest."""
    stray_share: Share
    """Axes that are far off; a shape must be known there to say so."""
    stray_offset: float
    """How far, at most."""
    dispersion_error: float
    """The deviation of the energy scale, as a share."""
    resolution: Range
    """FWHM, from a beamline to a microscope without a monochromator."""
    tails_share: Share
    """EELS whose response is not Gaussian."""
    tail_counts: Range
    """The share of the counts that its detector spreads widely."""
    tail_width: Range
    """The FWHM of that spread."""
    emission_tail: Range
    """The length of a field emitter's low-energy tail."""
    l2_gain: float
    """The deviation of L2's height against L3's; decay channels and detectors favour one."""
    channel: Range
    """The step between channels; finer ones are averaged anyway."""
    uneven_share: Share
    """Beamline scans that step finely only across the edges."""
    l3_only_share: Share
    """Scans that stop before L2."""
    noise: Range
    """Per eV, in edge steps: from a long scan to one pixel of a map."""
    correlated_share: Share
    """Spectra whose noise is spread over channels, by a scintillator or by smoothing."""
    correlation: Range
    """The deviation of that spread, in channels."""
    energy_jitter: float
    """The largest deviation of single channels' energies, in a fly scan or a digitised figure."""
    background: Range
    """In edge steps, from bulk Cu to a dilute catalyst."""
    background_error: Range
    """Slope and curvature that no extrapolation foresees, in edge steps over 22 eV."""
    thick_share: Share
    """EELS that is not deconvolved."""
    thickness: Range
    """In mean free paths."""
    plasmon_energy: Range
    """Of the specimen's main loss."""
    plasmon_width: Range
    """Its FWHM."""
    saturated_share: Share
    """XAS in fluorescence yield."""
    saturation: Range
    """From a thin film to a bulk oxide."""
    disorder: Range
    """The part of the blur that is the specimen's own, and so comes before saturation."""


class Recipe(Section):
    training: Training
    """Sizes of the training run."""
    theory: Theory
    """Corrections to FEFF, before any calibration."""
    specimens: Specimens
    """What people measure, and what they say about it."""
    overlaps: Overlaps
    """Other elements' edges."""
    instrument: Instrument
    """Spectrometers, thickness, background and noise."""

    def with_examples(self, examples: int | None) -> "Recipe":
        training = self.training.model_copy(update={"examples": examples or self.training.examples})
        return self.model_copy(update={"training": training})


def read_recipe(path: PathLike) -> Recipe:
    try:
        return Recipe.model_validate(yaml.safe_load(Path(path).read_bytes()))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {error}; mend the YAML") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: {key}: {first['msg']}; see recipe.schema.json") from error
