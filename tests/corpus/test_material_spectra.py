import shutil
from dataclasses import replace

import numpy as np
import pytest
from crystals import ROOT

from cuvalence import storage
from cuvalence.lab.corpus import edges, quality, shards, spectra
from cuvalence.lab.corpus.entries import Site

OLD_SHARD = ROOT / "tests/version1/three-materials.h5"  # written by release 0.2.0


def test_site_average_weights_by_multiplicity():
    energy = np.linspace(930, 985, 50)

    def flat(height, multiplicity):
        mu = 0 * energy + height
        curves = {"l3_energy": energy, "l3_mu": mu, "l2_energy": energy + 20, "l2_mu": mu}
        return Site("x", 0, multiplicity, "ok", "{}", 935.0, **curves)

    l3, l2 = edges.average_sites([flat(1, 3), flat(5, 1)])
    at = {x: np.searchsorted(edges.ABOVE_FERMI, x - 0.01) for x in (-6, 5, 30)}
    assert np.isnan(l3[at[-6]])
    assert (l3[at[5]], l2[at[30]], l2[at[5]]) == pytest.approx((2, 2, 2 * 0.5**10))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s: {"l3_mu": s.l3_mu - 0.3}, "negative"),
        (lambda s: {"l3_mu": s.l3_mu * 3}, "continuum"),
        (lambda s: {"d_count": 7.0}, "d count"),
    ],
)
def test_quality_gate_gives_a_reason(change, reason):
    site = shards.read_file(OLD_SHARD)[0].sites[0]
    assert quality.gated(site).status == "ok"
    assert reason in quality.gated(replace(site, **change(site))).status


def test_a_shard_of_format_1_opens_whole_and_is_labelled_from_its_formulas(tmp_path):
    shards.write_entries(tmp_path / "again.h5", shards.read_file(OLD_SHARD))
    old, rewritten = storage.read(OLD_SHARD), storage.read(tmp_path / "again.h5")
    assert (old.version, rewritten.version) == (1, 2)
    for name, values in old.arrays.items():
        np.testing.assert_array_equal(rewritten[name], values)

    shutil.copy(OLD_SHARD, tmp_path / "shard-0001.h5")
    spectra.corpus_spectra(tmp_path).save(tmp_path / "spectra.h5")
    table = spectra.MaterialSpectra.load(tmp_path / "spectra.h5")
    assert table.formula.tolist() == ["Cu", "FeCuO2", "LaCuSO"]
    assert table.label.tolist() == [0, 1, 1]
    assert table.bonding.tolist() == ["metal", "ionic", "covalent"]
    stored = storage.read(tmp_path / "spectra.h5")
    assert stored["total"][:, stored["above_fermi"] > 40] == pytest.approx(2, abs=0.3)
