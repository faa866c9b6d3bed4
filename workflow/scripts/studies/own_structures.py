from cuvalence.lab.calibration.parameters import read_calibration
from cuvalence.lab.corpus.plan import read_plan
from cuvalence.lab.corpus.shards import read_file
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.own_structures import own_structures
from cuvalence.lab.training.recipe import read_recipe
from cuvalence.lab.training.theory import Assumptions

log_to(snakemake.log[0])
inputs = snakemake.input
assumptions = Assumptions(read_recipe(inputs.recipe), read_calibration(inputs.calibration))
pictures = own_structures(read_file(inputs.sites), read_plan(inputs.plan).own, assumptions)
pictures.save(snakemake.output[0])
