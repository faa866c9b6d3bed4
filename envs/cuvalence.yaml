# For `snakemake --software-deployment-method conda` in a checkout. Paths are relative to
# .snakemake/conda, where Snakemake copies this file. New FEFF runs also need Lightshow.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ../../envs/requirements.txt
      - ../..
