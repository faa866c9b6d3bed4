"""The curves behind a data set's answers: of single spectra, and of summed regions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.analysis.single import fit_each
from cuvalence.core.records import members, rows_of
from cuvalence.core.states import STATES
from cuvalence.core.status import Status
from cuvalence.datasets import curves, pooling
from cuvalence.datasets.alone import alone_spectra, fit_alone
from cuvalence.datasets.amounts import measure
from cuvalence.datasets.answers import Answers, answer
from cuvalence.datasets.joint import Joint, all_alone
from cuvalence.datasets.matching import STANDARDS_TOLERANCE
from cuvalence.datasets.projection import Basis, runs_of
from cuvalence.datasets.results import JointFit, References
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.store import READ_ROWS

REGION_TOLERANCE = 0.15  # of misfit; a sum can be less noisy than the references themselves


def fit_of(
    joint: Joint, rows: np.ndarray, shape: tuple[int, ...], notes: Sequence[str] = ()
) -> JointFit:
    """Each spectrum's own data, with components in the proportions of its answer."""
    stack, answers = joint.stack, rows_of(joint.answers, rows)
    data = stack.spectra(rows)
    components = np.zeros((len(rows), len(STATES), len(stack.energy)))
    if joint.references is not None:
        components = _components(stack, joint.references, answers, data)
    background = (data - components.sum(axis=1)) @ stack.backgrounds.T @ stack.backgrounds
    shown = stack.energy >= joint.options.fitting_model.grid.edges[0]
    energy = stack.energy[shown]
    found = np.concatenate([data[:, None], background[:, None], components], axis=1)[..., shown]
    if (alone := answers.fitted_alone).any():
        spectra = alone_spectra(stack, rows[alone], joint.leftovers)[0]
        own = fit_each(spectra, replace(joint.options, shift=0.0))
        parts = np.concatenate([own.data[:, None], own.background[:, None], own.components], axis=1)
        flat = curves.interpolated(own.energy, parts.reshape(-1, len(own.energy)), energy)
        found[alone] = flat.reshape(*parts.shape[:2], -1)
    found[~stack.survey.valid[rows]] = np.nan
    found = (found * stack.scale).reshape(*shape, *found.shape[1:])
    data, background, components = found[..., 0, :], found[..., 1, :], found[..., 2:, :]
    return JointFit(
        **members(
            replace(
                joint.prediction(rows, shape, notes), edge_energy=energy, edge=data - background
            )
        ),
        energy=energy,
        data=data,
        background=background,
        components=components,
        residual=data - background - components.sum(axis=-2),
    )


def summed(joint: Joint, labels: np.ndarray, count: int) -> Joint:
    """The sums of the spectra with each label from 0 to `count` - 1, fitted to the references."""
    labels = np.where(joint.stack.survey.valid, labels, -1)
    regions = joint.stack.like(_aligned_sums(joint.stack, joint.answers.drift, labels, count))
    if (references := joint.references) is None:
        return all_alone(regions, joint.options)
    basis = Basis(regions, references.energy, references.curves)
    tolerance = STANDARDS_TOLERANCE if references.are_standards else REGION_TOLERANCE
    amounts = measure(basis, np.zeros(count), tolerance, is_ordered=False)
    answers = answer(references, amounts, *[pooling.unpooled(amounts)] * 2)
    # Summing lifts the faintest residue above the noise, so if no pixel has Cu, the model judges.
    used = labels >= 0
    has_copper = np.bincount(labels[used], joint.answers.estimate.code[used] == Status.OK, count)
    answers.fitted_alone[(has_copper == 0) & (answers.estimate.code == Status.OK)] = True
    fit_alone(regions, answers, joint.options)
    answers.averaged[:] = np.bincount(labels[used], minlength=count)
    return Joint(regions, joint.options, references, answers, references.notes)


def _aligned_sums(stack: Stack, drift: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    sums, used = np.zeros((count, len(stack.energy))), np.flatnonzero(labels >= 0)
    for near in np.split(used, np.flatnonzero(np.diff(used // READ_ROWS)) + 1) if used.size else ():
        part = slice(near[0], near[-1] + 1)
        rows, background = stack.store.read(part.start, part.stop), stack.survey.background[part]
        for run, level in runs_of(np.nan_to_num(drift[part])):
            own = labels[part][run]
            present = np.unique(own[own >= 0])
            belongs = (own == present[:, None]).astype(np.float32)
            sums[present] += curves.interpolated(
                stack.energy, belongs @ rows[run], stack.energy + level
            )
            sums[present] += belongs @ background[run] @ stack.backgrounds
    return sums


def _components(
    stack: Stack, references: References, answers: Answers, data: np.ndarray
) -> np.ndarray:
    """(spectra, states, channels), scaled to each spectrum's own amount of Cu."""
    parts = references.parts.reshape(-1, len(references.energy))
    found = np.empty((len(data), len(STATES), len(stack.energy)))
    for run, level in runs_of(answers.drift):
        moved = curves.interpolated(references.energy, parts, stack.energy - level)
        found[run] = np.tensordot(answers.amounts[run], moved.reshape(-1, *found.shape[1:]), 1)
    edges = curves.without(found.sum(axis=1), stack.backgrounds)
    scale = np.einsum("ij,ij->i", edges, data) / (curves.squared_norms(edges) + 1e-300)
    return found * (scale.clip(min=0) * (answers.estimate.code == Status.OK))[:, None, None]
