import os
from pathlib import Path

import pytest
from hypothesis import settings

from cuvalence.lab.corpus import shards, spectra
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.training.phases import from_spectra
from cuvalence.lab.training.theory import Assumptions

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def reference():
    """Measured spectra and FEFF9 output, which cannot ship with the project."""
    folder = os.environ.get("CUVALENCE_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs reference data; set CUVALENCE_REFERENCE_DATA (see docs/architecture.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def entries():
    return shards.read_entries(shards.shards(ROOT / "corpus"))


@pytest.fixture(scope="session")
def material_spectra(entries):
    return spectra.material_spectra(spectra.checked(entries))


@pytest.fixture(scope="session")
def config():
    import yaml

    return yaml.safe_load((ROOT / "config" / "config.yaml").read_text())


@pytest.fixture(scope="session")
def phases(material_spectra):
    return from_spectra(material_spectra, read_common_phases(ROOT / "config/common_phases.tsv"))


@pytest.fixture(scope="session")
def assumptions():
    return Assumptions.read(ROOT / "config/recipe.yaml", ROOT / "config/calibration.json")


@pytest.fixture(scope="session")
def aligned(material_spectra, config):
    from cuvalence.lab.paper.alignment import Alignment, align

    return align(material_spectra, Alignment(**config["alignment"]))


@pytest.fixture(scope="session")
def forest_file(aligned, tmp_path_factory):
    from cuvalence.lab.paper.mixtures import Mixing, paper_split
    from cuvalence.lab.paper.regression import Growing, grow

    table = paper_split(aligned, Mixing(sets=30, per_set=10, test_share=0.6), 0)
    path = tmp_path_factory.mktemp("forest") / "forest.h5"
    grow(table, Growing(trees=8, training_noise=0.04, seed=0)).save(path, {})
    return path
