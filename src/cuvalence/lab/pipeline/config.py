"""What happens to the workflow's config before the schema checks it."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from cuvalence.core.errors import InputError

UPGRADE = (
    "this config is from an earlier release: `model` and `studies.examples` are gone, and the "
    "default model's settings are now in config/recipe.yaml. Start from this release's "
    "config/config.yaml (`cuvalence init` lays one out), and copy your other settings into it"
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
