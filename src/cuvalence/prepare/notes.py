"""Tell the user what the preparation did."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from cuvalence.core.status import Status
from cuvalence.prepare.axis import Axis
from cuvalence.prepare.background import KINDS
from cuvalence.prepare.channels import Repaired
from cuvalence.prepare.edge import Edge

Tally = Counter[str]


def tally_channels(binned: Repaired) -> Tally:
    """Counts and sums that add up over the chunks of a large input."""
    tally = Counter({"spikes": int(binned.spikes.sum()), "filled": binned.filled})
    if (scattering := binned.scattering) is not None:
        kernel = scattering.kernel[scattering.kernel[:, 0] > 0]
        tally["aligned"], tally["deconvolved"] = int(scattering.has_peak.sum()), len(kernel)
        tally["not deconvolved"] = len(scattering.kernel) - len(kernel)
        tally["offset meV"] = round(1000 * float(scattering.offset.sum()))
        ratio = np.maximum(kernel.sum(axis=1) / kernel[:, 0], 1)
        tally["thickness per mille"] = round(1000 * float(np.log(ratio).sum()))
    return tally


def tally_backgrounds(edge: Edge, codes: np.ndarray) -> Tally:
    counts = np.bincount(edge.background.kind[codes == Status.OK], minlength=len(KINDS))
    return Counter(dict(zip(KINDS, counts.tolist(), strict=True)))


def total(tallies: Iterable[Tally]) -> Tally:
    result: Tally = Counter()
    for tally in tallies:
        result.update(tally)  # unlike `+`, this keeps negative sums
    return result


def describe(axis: Axis, tally: Tally) -> list[str]:
    kinds = [kind for kind in KINDS if tally[kind]]
    backgrounds = [f"{kind} ({tally[kind]})" for kind in kinds] if len(kinds) > 1 else kinds
    offset = tally["offset meV"] / 1000 / max(tally["aligned"], 1)
    thickness = tally["thickness per mille"] / 1000 / max(tally["deconvolved"], 1)
    notes = {
        "energies sorted": not isinstance(axis.channels, slice),
        f"only the data before the gap at {axis.energy[-1]:g} eV were used": axis.stops_at_gap,
        "repeated energies averaged": axis.has_repeats,
        f"missing channels interpolated: {tally['filled']}": tally["filled"],
        f"spike channels replaced: {tally['spikes']}": tally["spikes"],
        f"zero-loss offset of {offset:+.2f} eV corrected": tally["aligned"],
        f"pre-edge background: {', '.join(backgrounds)}": backgrounds,
        f"plural scattering removed (t/λ at least {thickness:.2f})": tally["deconvolved"],
        f"too thick or empty to deconvolve: {tally['not deconvolved']}": tally["not deconvolved"],
    }
    return [note for note, applies in notes.items() if applies]
