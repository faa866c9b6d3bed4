"""FEFF settings, from the paper's down to ones that a laptop can afford."""

from dataclasses import dataclass, replace
from typing import NamedTuple

F_BLOCK = (*range(55, 72), *range(87, 104))  # Cs to Lu and Fr to Lr scatter f waves
DEFAULT_ITERATIONS = 100  # FEFF's own limit, which suits its own tolerances


class Mixing(NamedTuple):
    """The SCF card after its radius and cluster mode."""

    iterations: int
    step: float  # the share of each iteration's new density that is taken
    plain_steps: int  # before Broyden's method takes over


@dataclass(frozen=True)
class Preset:
    name: str
    relative_cost: int  # how many materials of the fast preset take as long
    time_limit: float  # seconds for one edge of one site
    xanes: str  # the XANES card: the energy grid
    mixing: tuple[Mixing, Mixing]  # for the first attempt, and for a gentler second one
    # A cluster has a radius in angstrom, or else the whole shells nearest to a number of atoms.
    scf_radius: float | None = None
    scf_atoms: int = 0
    fms_radius: float | None = None
    fms_atoms: int = 0
    # One SCF cluster for all potentials is far quicker than one each, but must hold every element.
    shared_scf_atoms: tuple[int, int] | None = None  # its usual and its largest size
    heaviest_sp_element: int | None = None  # up to it, only s and p waves; None leaves it to FEFF
    # Two savings that only the bundled FEFF10 offers.
    tolerances: str | None = None  # the TOLSCF card
    separate_scf: bool = False  # run the SCF from a deck of its own

    def lmax(self, atomic_number: int) -> int:
        """The highest angular momentum of an element's potential; -1 lets FEFF choose."""
        if self.heaviest_sp_element is None:
            return -1
        if atomic_number <= self.heaviest_sp_element:
            return 1
        return 3 if atomic_number in F_BLOCK else 2

    def for_any_feff(self) -> "Preset":
        """Without what FEFF9 and FEFF 10.0.0 lack. Their tighter tolerances take longer to meet."""
        first, second = (m._replace(iterations=DEFAULT_ITERATIONS) for m in self.mixing)
        return replace(
            self,
            mixing=(first, second),
            time_limit=self.time_limit * 4,
            tolerances=None,
            separate_scf=False,
        )


_FAST = Preset(
    name="fast",
    relative_cost=1,
    time_limit=300,
    xanes="3.3 0.1 0.3",
    mixing=(Mixing(20, 0.2, 1), Mixing(30, 0.05, 3)),
    scf_atoms=11,
    fms_atoms=50,
    shared_scf_atoms=(20, 32),
    heaviest_sp_element=10,
    tolerances="0.001 0.05 0.1",
    separate_scf=True,
)
_FINE = Preset(
    name="fine",
    relative_cost=6,
    time_limit=1200,
    xanes="3.5 0.07 0.2",
    mixing=(Mixing(40, 0.2, 3), Mixing(60, 0.05, 5)),
    scf_atoms=26,
    fms_atoms=125,
    heaviest_sp_element=2,
    tolerances="0.001 0.01 0.02",
    separate_scf=True,
)
_METAL = replace(_FINE, name="metal", relative_cost=12, fms_radius=9.0)
_PAPER = Preset(
    name="paper",
    relative_cost=300,
    time_limit=6 * 3600,
    xanes="4 0.04 0.1",
    mixing=(Mixing(100, 0.2, 3), Mixing(100, 0.05, 5)),
    scf_radius=7.0,
    fms_radius=9.0,
)
PRESETS = {preset.name: preset for preset in (_FAST, _FINE, _METAL, _PAPER)}
