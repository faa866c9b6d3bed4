import numpy as np

from cuvalence.core.states import STANDARDS
from cuvalence.lab.paper.samples import stand_ins
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.models import load_model

log_to(snakemake.log[0])
model, energy = load_model(snakemake.input[0]), np.arange(900, 975, 0.1)
edges = np.array([model.typical_edge(formula, energy) for formula in STANDARDS])
stand_ins(energy, edges).save(snakemake.output[0])
