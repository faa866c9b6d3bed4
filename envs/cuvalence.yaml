# For `snakemake --software-deployment-method conda`, which finds the cuvalence package through
# PYTHONPATH. New FEFF runs need Lightshow as well; see docs/workflow.md.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
