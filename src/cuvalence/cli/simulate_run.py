"""`cuvalence simulate`: compute, write and report."""

import sys
from argparse import Namespace

from cuvalence.analysis.options import Options
from cuvalence.cli.arguments import selection_from
from cuvalence.core.errors import InputError, printable
from cuvalence.lab.corpus.structures import read_structures
from cuvalence.lab.simulation import figures, inputs, tables
from cuvalence.lab.simulation.comparison import Ranking, rank
from cuvalence.lab.simulation.compound import make_compound
from cuvalence.lab.simulation.results import COMPARISON, ResultFolder
from cuvalence.lab.simulation.spectrum import Conditions, simulate


def simulate_structures(options: Namespace) -> int:
    """Whatever can be refused is refused before FEFF starts. 1 if a structure got no spectrum."""
    candidates, problems = read_structures(options.structures)
    for name, cause in problems.items():
        _complain(name, cause)
    if not candidates:
        raise InputError("no usable structure; give CIF, POSCAR or JSON lines files")
    folder = ResultFolder(options.out, options.format, options.overwrite)
    folder.check([c.material_id for c in candidates] + [COMPARISON] * bool(options.compare))
    assumptions = inputs.shipped_assumptions()
    measurement = options.compare and inputs.read_measurement(
        options.compare,
        selection_from(options),
        Options.checked(shift=options.shift, calibrated=options.calibrated),
        candidates,
        assumptions,
    )

    conditions = Conditions(0.0, options.resolution, options.saturation, options.thickness)
    cache, compounds = options.cache or inputs.cache_for(options.out), []
    for candidate in candidates:
        name = candidate.material_id
        _say(name)
        entry = inputs.computed(candidate, options.preset, options.feff_command, cache)
        if not entry.good_sites:
            _complain(name, f"no spectrum: {entry.sites[0].status}")
            continue
        compounds.append(make_compound(entry, options.state))
        simulation = simulate(compounds[-1], assumptions, conditions)
        table, figure = tables.spectrum_table(simulation), figures.spectrum_figure(simulation)
        written = folder.write(name, table, figure, candidate.structure_hash())
        _say(*(f"  {line}" for line in (*simulation.notes, *simulation.site_names, *written)))

    if measurement and compounds:
        ranking = rank(compounds, measurement, assumptions)
        figure = figures.ranking_figure(ranking, options.compare.name)
        _say("", *_ranking_lines(ranking))
        subject = " ".join([str(options.compare.resolve()), *(c.name for c in compounds)])
        _say(*folder.write(COMPARISON, tables.ranking_table(ranking), figure, subject))
    return int(bool(problems) or len(compounds) < len(candidates))


def _ranking_lines(ranking: Ranking) -> list[str]:
    width = max(len("structure"), *(len(match.compound.name) for match in ranking.matches))
    rows = [
        f"{match.compound.name:{width}}  {ranking.behind_best(match):11.1f}  {match.misfit:6.1%}  "
        f"{match.strain:6.1f}  {match.conditions.offset:+z6.2f}  {ranking.verdict_on(match)}"
        for match in ranking.matches
    ]
    return [f"{'structure':{width}}  behind best  misfit  strain  offset", *rows, ranking.verdict]


def _say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def _complain(name: str, cause: str) -> None:
    print(printable(f"cuvalence: {name}: {cause}"), file=sys.stderr)
