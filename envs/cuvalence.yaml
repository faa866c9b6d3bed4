# For `snakemake --software-deployment-method conda`. cuvalence.post-deploy.sh adds the pinned
# packages. The library itself is the one that Snakemake runs with: scripts inherit its path.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
