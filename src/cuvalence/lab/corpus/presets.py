"""FEFF settings, from the paper's down to ones that a laptop can afford."""

from dataclasses import dataclass, replace

F_BLOCK = (*range(55, 72), *range(87, 104))  # Cs to Lu and Fr to Lr scatter f waves


@dataclass(frozen=True)
class Preset:
    xanes: str
    scf: str  # the SCF card after its radius and cluster mode
    gentle_scf: str  # the same for the second attempt
    time_limit: float  # seconds for one edge of one site
    scf_radius: float | None = None  # angstrom; None takes the whole shells nearest to scf_atoms
    scf_atoms: int = 0
    # One SCF cluster for all potentials is far quicker than one each, but must hold every element.
    shared_scf_atoms: tuple[int, int] | None = None  # its usual and its largest size
    fms_radius: float | None = None
    fms_atoms: int = 0
    tolerances: str | None = None
    heaviest_sp_element: int | None = None  # None leaves lmax to FEFF
    separate_scf: bool = False

    def lmax(self, atomic_number: int) -> int:
        if self.heaviest_sp_element is None:
            return -1
        if atomic_number <= self.heaviest_sp_element:
            return 1
        return 3 if atomic_number in F_BLOCK else 2


_FINE = Preset(
    xanes="3.5 0.07 0.2",
    scf="40 0.2 3",
    gentle_scf="60 0.05 5",
    time_limit=1200,
    scf_atoms=26,
    fms_atoms=125,
    tolerances="0.001 0.01 0.02",
    heaviest_sp_element=2,
    separate_scf=True,
)
PRESETS = {
    "paper": Preset(
        xanes="4 0.04 0.1",
        scf="100 0.2 3",
        gentle_scf="100 0.05 5",
        time_limit=6 * 3600,
        scf_radius=7.0,
        fms_radius=9.0,
    ),
    "metal": replace(_FINE, fms_radius=9.0),
    "fine": _FINE,
    "fast": Preset(
        xanes="3.3 0.1 0.3",
        scf="20 0.2 1",
        gentle_scf="30 0.05 3",
        time_limit=300,
        scf_atoms=11,
        shared_scf_atoms=(20, 32),
        fms_atoms=50,
        tolerances="0.001 0.05 0.1",
        heaviest_sp_element=10,
        separate_scf=True,
    ),
}
