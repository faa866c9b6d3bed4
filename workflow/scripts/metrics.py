from cuvalence.lab.evaluation.census import Census
from cuvalence.lab.evaluation.forest_on_samples import Readings
from cuvalence.lab.evaluation.forest_on_simulations import NoiseScores, Parity
from cuvalence.lab.evaluation.on_samples import Series
from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.logs import log_to
from cuvalence.lab.report.metrics import Results, write_metrics
from cuvalence.models.forest import Forest

log_to(snakemake.log[0])
inputs = snakemake.input
results = Results(
    census=Census.load(inputs.census),
    aligned=Aligned.load(inputs.aligned),
    samples=Samples.load(inputs.samples),
    forest=Forest.load(inputs.forest),
    parity=Parity.load(inputs.parity),
    representations=ScoreTable.load(inputs.representations),
    weak_points=ScoreTable.load(inputs.weak_points),
    noise_scores=NoiseScores.load(inputs.noise_scores),
    learning_curve=ScoreTable.load(inputs.learning_curve),
    readings=Readings.load(inputs.readings),
    forest_cases=ScoreTable.load(inputs.forest_cases),
    default_cases=ScoreTable.load(inputs.default_cases),
    forest_series=Series.load(inputs.forest_series),
    default_model=ScoreTable.load(inputs.default_model),
)
write_metrics(snakemake.output[0], results)
