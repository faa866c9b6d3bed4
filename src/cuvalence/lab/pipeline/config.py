"""What happens to the workflow's config before the schema checks it."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from cuvalence.core.errors import InputError

UPGRADE = (
    "this config is from an earlier release. Delete its `model` section and `studies.examples`: "
    "the default model's settings are now in config/recipe.yaml. For a folder made by "
    "`cuvalence init`, run that again on a new folder and copy your own settings over"
)


def refuse_removed_keys(config: Mapping[str, Any]) -> None:
    if "model" in config or "examples" in (config.get("studies") or ()):
        raise InputError(UPGRADE)


def with_types(value: Any) -> Any:
    """Snakemake leaves the nested values of `--config` as text; read them as YAML would."""
    if isinstance(value, Mapping):
        return {key: with_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_types(item) for item in value]
    is_scalar = isinstance(value, str) and re.fullmatch(r"(?i)true|false|null|-?\d+(\.\d+)?", value)
    return yaml.safe_load(value) if is_scalar else value
