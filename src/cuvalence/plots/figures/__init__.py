"""The workflow's figures. As with studies, a figure's parameters name the results that it draws."""

import inspect

from cuvalence.plots.figures import accuracy, data_set, forest, standards

FIGURES = {
    name: function
    for module in (data_set, forest, standards, accuracy)
    for name, function in vars(module).items()
    if inspect.isfunction(function)
    and function.__module__ == module.__name__
    and not name.startswith("_")
}
