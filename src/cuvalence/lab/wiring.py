"""Glue between Snakemake's rules and the library.

Studies and figures name what they need in their parameters. These functions turn the names into
input files and settings for the rules, and back into arguments for the scripts.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from cuvalence import storage
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.models import load_model

STAGES = ("plan", "sites", "spectra", "aligned", "mixed", "samples", "stand_ins")
MODELS = ("forest", "default")

Config = Mapping[str, Any]


def with_types(value: Any) -> Any:
    """Snakemake leaves the nested values of `--config` as text; read them as YAML would."""
    import yaml

    if isinstance(value, Mapping):
        return {key: with_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_types(item) for item in value]
    is_scalar = isinstance(value, str) and re.fullmatch(r"(?i)true|false|null|-?\d+(\.\d+)?", value)
    return yaml.safe_load(value) if is_scalar else value


def inputs_of(function: Callable[..., Any], config: Config) -> dict[str, str]:
    from cuvalence.lab.evaluation import STUDIES

    paths = {name: f"results/studies/{name}.h5" for name in STUDIES}
    paths |= {name: f"results/stages/{name}.h5" for name in STAGES}
    paths |= {name: f"results/models/{name}.h5" for name in MODELS}
    paths["common"] = config["common_phases"]
    return {name: paths[name] for name in inspect.signature(function).parameters if name in paths}


def settings_of(function: Callable[..., Any], config: Config) -> dict[str, Any]:
    """A parameter is a config section, or `section_key`."""
    available = {name: value for name, value in config.items() if name not in MODELS}
    for name, section in config.items():
        if isinstance(section, Mapping):
            available |= {f"{name}_{key}": value for key, value in section.items()}
    return {
        name: available[name]
        for name in inspect.signature(function).parameters
        if name in available
    }


def call(function: Callable[..., Any], job: Any) -> Any:
    """Call a study or figure with the inputs, settings and threads of a Snakemake job."""
    arguments = {name: _load(name, path) for name, path in job.input.items()} | job.params.settings
    if "threads" in inspect.signature(function).parameters:
        arguments["threads"] = job.threads
    return function(**arguments)


def _load(name: str, path: str) -> Any:
    if name in MODELS:
        return load_model(path)
    return read_common_phases(path) if name == "common" else storage.read(path).arrays
