"""Tell the user what the preparation did."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from cuvalence.prepare.background import KINDS
from cuvalence.prepare.channels import Binned
from cuvalence.prepare.edge import Edge
from cuvalence.status import Status

Tally = Counter[str]


def tally_channels(binned: Binned) -> Tally:
    """Counts and sums that add up over the chunks of a large input."""
    tally = Counter({"spikes": int(binned.spikes.sum())})
    if (scattering := binned.scattering) is not None:
        kernel = scattering.kernel[scattering.usable]
        tally["low-loss"] = len(kernel)
        tally["bad low-loss"] = int((~scattering.usable).sum())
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


def describe(tally: Tally) -> list[str]:
    kinds = [kind for kind in KINDS if tally[kind]]
    found = [f"{kind} ({tally[kind]})" for kind in kinds] if len(kinds) > 1 else kinds
    notes = [f"background removed: {', '.join(found)}"] if found else []
    if tally["spikes"]:
        notes.append(f"spike channels replaced: {tally['spikes']}")
    if used := tally["low-loss"]:
        offset, thickness = (
            tally[key] / used / 1000 for key in ("offset meV", "thickness per mille")
        )
        notes.append(
            f"zero-loss offset of {offset:+.2f} eV corrected and plural scattering removed "
            f"(t/λ at least {thickness:.2f})"
        )
    if tally["bad low-loss"]:
        notes.append(f"low-loss spectra too thick or empty to use: {tally['bad low-loss']}")
    return notes
