#!/usr/bin/env bash
# Snakemake runs this in the workflow's folder, once, inside the new environment. An environment
# file cannot say --no-deps, which Lightshow's outdated pins call for.
set -euo pipefail
python -m pip install --no-deps -r envs/requirements.txt lightshow==1.2.8
