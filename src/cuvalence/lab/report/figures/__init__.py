"""The workflow's figures. Parameters name the results to draw; the docstring is the caption."""

import inspect

from cuvalence.lab.report.figures import accuracy, data_set, forest, standards

FIGURES = {
    name: function
    for module in (data_set, forest, standards, accuracy)
    for name, function in vars(module).items()
    if inspect.isfunction(function)
    and function.__module__ == module.__name__
    and not name.startswith("_")
}


def caption(name: str) -> str:
    return " ".join(str(FIGURES[name].__doc__).split())
