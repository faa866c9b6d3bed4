"""A compound's spectrum as an instrument would record it, with the corrections' uncertainty."""

from collections import Counter
from dataclasses import astuple, dataclass

import numpy as np

from cuvalence.lab.corpus import bonding, edges
from cuvalence.lab.corpus.entries import OK, Entry, Site
from cuvalence.lab.simulation.compound import FROM_CORPUS, Compound, neighbours_of_site
from cuvalence.lab.training.theory import Assumptions, draw_errors
from cuvalence.models.forward import detected
from cuvalence.physics import instrument

ENERGY = np.round(np.arange(918, 970.05, 0.1), 1)
DRAWS = 400
BAND = (0.05, 0.95)  # quantiles


@dataclass(frozen=True)
class Conditions:
    """Of a measurement, in the order that `forward.detected` takes."""

    offset: float = 0.0  # eV above the axis that puts CuO at 931.2
    resolution: float = 0.5  # eV FWHM
    saturation: float = 0.0  # of fluorescence yield
    thickness: float = 0.0  # mean free paths, for EELS that is not deconvolved


@dataclass(frozen=True)
class Simulation:
    """Curves on ENERGY, in units of the L2,3 edge step."""

    compound: Compound
    conditions: Conditions
    site_parts: np.ndarray  # (sites, energies); they add up to `absorption`
    low: np.ndarray  # at each energy, 90% of the drawn corrections lie between `low` and `high`
    high: np.ndarray
    raw_feff: np.ndarray  # on FEFF's own energy scale, and NaN below its first point

    @property
    def absorption(self) -> np.ndarray:
        return self.site_parts.sum(axis=0)

    @property
    def site_names(self) -> list[str]:
        entry = self.compound.entry
        return [_site_name(entry, site, n) for n, site in enumerate(entry.good_sites, 1)]

    @property
    def notes(self) -> list[str]:
        """What a reader must know to judge the curves."""
        entry, conditions = self.compound.entry, self.conditions
        notes = [
            f"mean state of Cu {self.compound.state:.3g}, {self.compound.state_origin}",
            f"simulated by FEFF at the {entry.material.preset} preset, with the corrections for "
            + " and ".join(self.compound.kinds),
            f"resolution {conditions.resolution:g} eV, saturation {conditions.saturation:g}, "
            f"thickness {conditions.thickness:g}; no polarisation",
        ]
        if entry.material.source == FROM_CORPUS:
            notes.append(
                "FEFF's spectrum is the corpus's for fcc Cu; --preset metal runs this cell"
            )
        failed = [site for site in entry.sites if site.status != OK]
        return notes + [f"a Cu site is MISSING from the sum: {site.status}" for site in failed]


def simulate(compound: Compound, assumptions: Assumptions, conditions: Conditions) -> Simulation:
    settings, to_energy = np.array(astuple(conditions)), instrument.sampling(ENERGY)
    kinds = len(compound.kinds)
    errors = draw_errors(DRAWS * kinds, assumptions, np.random.default_rng(0))
    errors = errors.reshape(DRAWS, kinds, -1)
    (sites,) = compound.absorption(assumptions.calibration, 0 * errors[:1])
    site_parts = detected(sites, settings, whole=sites.sum(axis=0)) @ to_energy
    drawn = detected(compound.absorption(assumptions.calibration, errors).sum(axis=1), settings)
    low, high = np.quantile(drawn @ to_energy, BAND, axis=0)
    # Where a sharp line's position is uncertain, its typical peak can stand above 95% of the draws.
    typical = site_parts.sum(axis=0)
    low, high = np.minimum(low, typical), np.maximum(high, typical)
    return Simulation(compound, conditions, site_parts, low, high, _raw_feff(compound.entry))


def _raw_feff(entry: Entry) -> np.ndarray:
    """L3 plus L2 in the ratio of their cross sections, averaged over the sites."""
    l3, l2 = edges.average_sites(entry.good_sites)
    total = (l3 + edges.L2_CROSS_SECTION * l2) / (1 + edges.L2_CROSS_SECTION)
    energy = edges.ABOVE_FERMI + edges.mean_fermi_level(entry.good_sites)
    return np.interp(ENERGY, energy, total, left=np.nan, right=np.nan)


def _site_name(entry: Entry, site: Site, number: int) -> str:
    """Such as "site 1: 50% of Cu, bonded to 4 O"."""
    share = site.multiplicity / sum(other.multiplicity for other in entry.good_sites)
    name = f"site {number}: {share:.0%} of Cu"
    if neighbours := neighbours_of_site(entry, site):
        ligands = Counter(bonding.bonded_atoms(neighbours))
        name += ", bonded to " + " + ".join(f"{n} {symbol}" for symbol, n in ligands.items())
    return name
