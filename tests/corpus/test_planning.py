import json
from dataclasses import replace

import numpy as np
import pytest
from crystals import COPPER, CUPRITE, ROOT, TENORITE, candidate, swapped

from cuvalence import InputError
from cuvalence.lab.corpus import plan, shards, sites, sources, structure_files, structures
from cuvalence.lab.corpus.common_phases import CommonPhase, read_common_phases
from cuvalence.lab.corpus.entries import NOT_CONVERGED, Entry, Site
from cuvalence.lab.corpus.plan import PlanSettings

ENERGY = np.arange(930.0, 985)


def computed(job, status="ok", height=1.0):
    site = Site(job.name, 0, 1, status, "{}", 935, l3_energy=ENERGY, l3_mu=0 * ENERGY + height)
    return Entry(sites.describe(replace(job.candidate, mp_label=1), job.preset), [site])


class Folder:
    """The planning and sharding steps of a workflow with one structure, `mine.cif`."""

    def __init__(self, path):
        self.path, self.corpus = path, path / "corpus"
        CUPRITE.to(path / "mine.cif")

    def edit(self):
        CUPRITE.copy().scale_lattice(80).to(self.path / "mine.cif")

    def plan(self, preset="fast", **settings):
        files, settings = [self.path / "mine.cif"], PlanSettings(preset, **settings)
        common = ROOT / "config/common_phases.tsv"
        made = sources.make_plan(shards.shards(self.corpus), files, [], common, settings)
        plan.write_plan(self.path / "plan.h5", made, settings)
        return made

    def run(self, preset="fast", batch=0, **outcome):
        entries = [computed(job, **outcome) for job in self.plan(preset).jobs]
        shards.write_entries(self.path / f"batch-{batch}.h5", entries)
        return sources.add_batches_to_corpus(self.corpus, self.path / "plan.h5", self.path)

    def held(self):
        (entry,) = shards.read_entries(shards.shards(self.corpus))
        return entry


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_bad_structures_are_named_and_the_others_go_on(tmp_path):
    CUPRITE.to(tmp_path / "good{x}.cif")
    (tmp_path / "POSCAR").write_text(COPPER.to(fmt="poscar"))
    swapped(CUPRITE, Cu="Ag").to(tmp_path / "silver.cif")
    swapped(COPPER, Cu={"Cu": 0.7, "Zn": 0.3}).to(tmp_path / "brass.cif")
    (tmp_path / "broken.cif").write_text("data_x\n_cell_length_a five")
    (tmp_path / "more.jsonl").write_text(
        json.dumps({"material_id": "x", "structure": TENORITE.as_dict()}) + "\n{oops\n"
    )
    found, problems = structures.read_structures([tmp_path])
    assert sorted(c.composition.reduced_formula for c in found) == ["Cu", "Cu2O", "CuO"]
    causes = {name.rpartition("/")[2]: cause.split()[0] for name, cause in problems.items()}
    assert causes == {
        "silver.cif": "contains",
        "brass.cif": "disordered",
        "broken.cif": "unreadable:",
        "more.jsonl:2": "unreadable:",
    }


def test_a_rule_notices_an_edited_or_missing_structure(folder):
    before = structure_files.digests([folder.path])
    folder.edit()
    assert structure_files.digests([folder.path]) != before
    with pytest.raises(InputError, match=r"typo\.cif.*`structures`"):
        structure_files.digests([folder.path / "typo.cif"])


def test_common_phases_come_first_and_quotas_prefer_observed_materials(tmp_path):
    candidates = [
        candidate(COPPER, "rare", known=False),
        candidate(swapped(CUPRITE, O="Zn"), "seen"),
        candidate(CUPRITE, "common"),
    ]
    settings = PlanSettings(batch_size=5, quotas={"0": 1, "2": 5})
    jobs, _ = plan.choose_jobs(candidates, {"common": CommonPhase("fine", 1)}, settings)
    made = plan.Plan(plan.batched(jobs, settings.batch_size), {"x.cif": "broken"}, ["seen"])
    assert [[(job.name, job.preset) for job in batch] for batch in made.batches] == [
        [("common", "fine")],
        [("seen", "fast")],
    ]
    plan.write_plan(tmp_path / "plan.h5", made, settings)
    assert plan.read_plan(tmp_path / "plan.h5") == made


def test_only_a_users_own_structure_is_computed_without_a_label():
    odd = swapped(CUPRITE, O="F")
    candidates = [candidate(odd, "mine"), candidate(odd, "mp-1", source="Materials Project")]
    jobs, unlabelled = plan.choose_jobs(candidates, {}, PlanSettings())
    assert ([job.name for job in jobs], set(unlabelled)) == (["mine"], {"mine", "mp-1"})


def test_an_edited_structure_is_recomputed_after_sharding(folder):
    assert folder.run(height=1.0).name == "shard-0001.h5"
    assert (folder.plan().jobs, folder.plan().own) == ([], ["mine"])
    folder.edit()
    assert folder.run(batch=1, height=1.25).name == "shard-0002.h5"
    (folder.path / "batch-1.h5").unlink()
    assert folder.run(batch=1) is None  # batch 0 still holds the old structure
    assert folder.held().sites[0].l3_mu[0] == 1.25


def test_asking_for_a_computed_l2_recomputes_an_entry_without_one(folder):
    folder.run()
    assert [job.name for job in folder.plan(compute_l2=True).jobs] == ["mine"]


def test_a_finer_preset_replaces_a_coarser_one_but_not_the_reverse(folder):
    folder.run("fast")
    folder.run("fine")
    assert (folder.held().material.preset, folder.plan("fast").jobs) == ("fine", [])


@pytest.mark.parametrize("outcome", [{"status": NOT_CONVERGED}, {"height": -1}])
def test_a_failure_never_replaces_a_success(folder, outcome):
    folder.run("fast")
    assert folder.run("fine", **outcome) is None
    merged = shards.read_entries([*shards.shards(folder.corpus), folder.path / "batch-0.h5"])
    assert merged[0].material.preset == "fast"
    assert "earlier spectrum is kept" in sources.left_out(folder.plan("fine"), merged)["mine"]


def test_only_a_failure_that_would_recur_is_remembered(folder):
    assert folder.run(status="time limit of 300 s exceeded") is None
    folder.run(status=NOT_CONVERGED)
    assert not folder.plan().jobs
    assert sources.left_out(folder.plan(), [folder.held()]) == {
        "mine": f"no good site: {NOT_CONVERGED}"
    }


def test_a_crash_that_an_old_shard_recorded_is_retried(folder):
    (job,) = folder.plan().jobs
    shards.write_entries(folder.corpus / "shard-0001.h5", [computed(job, "FEFF wrote no spectrum")])
    assert folder.run().name == "shard-0002.h5"
    assert folder.held().good_sites


@pytest.mark.parametrize(
    ("row", "message"),
    [("mine\tfinest\t1", "line 2.*finest"), ("mine\tfast\tlots", "line 2"), ("a\tfast\t-1", "0")],
)
def test_a_mistake_in_the_table_of_common_phases_is_located(tmp_path, row, message):
    (tmp_path / "common.tsv").write_text(f"material_id\tpreset\tweight\n{row}\n")
    with pytest.raises(InputError, match=f"common.tsv.*{message}"):
        read_common_phases(tmp_path / "common.tsv")
