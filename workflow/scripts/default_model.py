import shutil

from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.models import SHIPPED

shutil.copyfile(SHIPPED, snakemake.output.model)
ScoreTable.of({}, "The shipped model stands in, and was not scored.").save(snakemake.output.scores)
