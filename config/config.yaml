# Every key is described in workflow/schemas/config.schema.yaml. A misspelt key is an error.
seed: 0

# --- Where materials come from; the three sources combine. ---
corpus: corpus # a folder of shards, or null
# Your own CIF, POSCAR or JSON lines files, or folders of them.
structures: [config/structures/CuBr-zincblende.cif, config/structures/CuCl-nantokite.cif]
materials_project:
  enabled: false # needs MP_API_KEY in the environment
  ids: [] # only these, and always through FEFF; empty takes all observed or stable Cu materials
  use_spectra: true # take the L-edge spectra that it already holds
  endpoint: https://api.materialsproject.org
common_phases: config/common_phases.tsv

feff:
  preset: fast # fast, fine, metal or paper
  compute_l2: false # false derives L2 from L3
  command: null # your own FEFF9 or FEFF10, run in each deck's folder
  batch_size: 40 # materials of the fast preset in one job
  quotas: null # how many of each state to select; null computes every structure
  max_sites: 2 # with quotas, skip materials with more inequivalent Cu sites

# --- The paper's method. ---
alignment:
  core_level: 916.8226 # eV
  deltas: [1849.06, 1849.33, 1846.87] # eV, for states 0, 1 and 2
  anchor: 925.0 # eV on FEFF's own axis; where the baseline reaches zero
mixtures:
  sets: 300
  per_set: 20
  test_share: 0.25
forest:
  trees: 500
  training_noise: 0.04 # as in the paper's EELS; 0 trains as published (see docs/paper.md)
studies:
  trees: 20 # for the forests that are only compared with each other
noise:
  levels: [0.01, 0.05, 0.1, 0.2]
  seeds: 10

measured:
  source: null # a folder, or "download" for the paper's spectra; null uses simulated standards
  samples: config/samples.tsv
  url: https://raw.githubusercontent.com/smglsn12/ML_XAS_EELS/4a9da2278aaa1cd01b26d3213178f879e753f990

# --- The default model. ---
recipe: config/recipe.yaml # everything that it assumes, and the size of its training
model_examples: null # a number here overrides the recipe's, for a quick trial
calibration:
  parameters: config/calibration.json # corrections to FEFF, fitted to measured spectra
  sheet: config/calibration_samples.tsv # those spectra
  source: null # their folder; only the `calibrate` rule and its checks need it
