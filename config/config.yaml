# Every key is described in config/README.md. A misspelt key is an error.
seed: 0

# --- Where materials come from; the three sources combine. ---
corpus: corpus # a folder of shards, or null
structures: # CIF, POSCAR or JSON lines files, or folders of them
  - config/structures/CuBr-zincblende.cif
  - config/structures/CuCl-nantokite.cif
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
studies:
  trees: 30 # for the forests that are only compared with each other
  examples: 120000 # likewise for the default model
noise:
  levels: [0.01, 0.05, 0.1, 0.2]
  seeds: 100

measured:
  source: null # a folder, or "download" for the paper's spectra; null uses simulated standards
  samples: config/samples.tsv
  url: https://raw.githubusercontent.com/smglsn12/ML_XAS_EELS/4a9da2278aaa1cd01b26d3213178f879e753f990

# --- The default model. Pairs are ranges; energies are in eV. ---
model:
  examples: 2400000
  epochs: 4
  layers: [256, 192, 96]
  judge_layers: [128, 96, 64, 48]
  held_out: 0.2 # of the uncommon formulas: half calibrate the interval, half test
  leave_out: [] # formulas to keep out altogether

  specimens:
    common_share: [0.8, 0.45, 0.45] # by state, beside Cu, Cu2O and CuO; most alloys met are common
    oxide_series: 0.45 # Cu, Cu2O and CuO are what redox experiments turn into each other
    mixed_series: 0.95 # so they are seldom pure, least of all at a surface
    mixed_others: 0.2 # other compounds are mostly measured as they were made
    host_states: [0.14, 0.56, 0.3] # beyond that series, alloys are measured least and Cu(I) most
    guest_states: [0.15, 0.5, 0.7] # air oxidises; reduction to the metal is rarer
    alloys_with_elements: 0.85 # an alloy's partners are known; otherwise half state elements
    converted_share: 0.6 # Cu and its oxides often form from, or lie on, other listed compounds
    unbound_elements: 0.35 # supports and reactants get listed although Cu is not bound to them
    forgotten_oxygen: 0.2 # surface oxide goes unlisted

  theory:
    onset: # on the paper's axis, which lies 1 eV below most beamlines'
      Cu: [931.6, 931.9] # the Fermi edge lies at the 2p3/2 binding energy
      Cu2O: [932.2, 932.6] # its conduction band starts higher
      CuO: [930.0, 930.4] # the core hole pulls the d hole far down
      alloy: [931.2, 932.9] # core levels shift with the alloying partner
      cuprous_oxide: [931.8, 933.6] # gaps from Cu2O's to the delafossites'
      cuprous_other: [932.0, 934.6] # the band gap delays the edge, and FEFF underestimates it
      cuprous_with_holes: [930.4, 932.0] # holes in the valence band absorb first
      cupric: [929.3, 931.1] # ionic salts lie below, covalent cuprates above
    continuum_gap: # a band gap and a bound exciton part the higher bands from the threshold
      { metal: [0.0, 0.0], covalent: [0.0, 2.5], ionic: [1.0, 4.5] }
    gap_reach: [4.0, 14.0] # the states nearest the threshold stay bound to it
    energy_stretch: 0.06 # deviation; errors of lattice constant and self-energy scale the axis
    fine_structure: # vibration and small grains damp it; FEFF's metallic losses overdamp insulators
      { metal: [0.25, 0.7], covalent: [0.7, 1.4], ionic: [0.9, 1.4] }
    phonon_width: # FWHM; the lattice relaxes round a poorly screened hole
      { metal: [0.2, 0.5], covalent: [0.2, 0.7], ionic: [0.2, 0.8] }
    excess_lifetime_width: [0.1, 0.3] # FEFF broadens by 0.6; photoemission finds 0.3 to 0.5
    core_hole_drain: # share of the first few eV that a core hole takes or adds; electrons screen it
      { metal: [-0.05, 0.15], covalent: [-0.3, 0.2], ionic: [0.2, 0.45] }
    core_hole_return: [0.4, 0.9] # share of that which reappears in the threshold peak
    satellite_share: # shake-up, which one-electron theory lacks; screening weakens it in metals
      { metal: [0.0, 0.05], covalent: [0.0, 0.2], ionic: [0.0, 0.2] }
    satellite_loss: [11.0, 17.0] # where photoemission finds Cu(I)'s satellites, up to the plasmons
    satellite_width: [2.0, 7.0] # FWHM
    ripple: [0.03, 0.08] # Cu, Cu2O and CuO, then others; FEFF misplaces this much on each of 3 scales
    vacancy_height: 0.35 # at most, in L3 steps; half of covalent Cu(I) phases lack some Cu
    vacancy_depth: [0.8, 3.0] # below the edge, by the band gap
    vacancy_width: [1.0, 2.5] # FWHM
    l2_weight: [0.35, 0.62] # 0.485 by cross section; the branching ratio and detectors vary
    spin_orbit_split: [19.6, 20.1] # 19.8 by photoemission, 19.97 by FEFF
    white_line_area: 10.0 # eV x L3 step for one d hole; 0 keeps FEFF's own line
    white_line_spread: 0.22 # log deviation; covalency and polarisation
    cuo_line_spread: 0.12 # the same for CuO, whose covalency is fixed and which is seldom oriented
    white_line_width: [0.6, 1.3] # lifetime, phonons and several sites
    white_line_gap: [0.5, 5.0] # the hole binds d far more than the continuum
    continuum_kept: [0.2, 0.9] # weight that the white line draws from the continuum's start

  instrument:
    offset: [-1.5, 3.0] # energy axes differ between laboratories
    calibrated_share: 0.4 # but many calibrate on Cu or CuO,
    calibrated_offset: [0.3, 1.7] # whose tabulated energies lie 1 eV above the paper's
    stray_share: 0.1 # some axes are far off, and a shape must be known there to say so
    stray_offset: [-5.5, 7.0]
    dispersion_error: 0.006 # deviation, as a share
    resolution: [0.1, 2.0] # FWHM, from a beamline to an unmonochromated microscope
    channel: [0.12, 1.5] # finer channels are averaged anyway
    uneven_share: 0.4 # beamlines step finely only across the edges
    noise: [0.003, 0.3] # per eV, in edge steps: from a long scan to one pixel of a map
    correlated_share: 0.3 # a scintillator's blur, or smoothing, spreads noise over channels
    background: [0.3, 30.0] # edge steps, from bulk Cu to a dilute catalyst
    background_error: 0.15 # edge steps over 40 eV
    neighbour_share: 0.08 # La, Ni or Ce edges just below
    thick_share: 0.5 # EELS that is not deconvolved
    thickness: [0.0, 1.2] # mean free paths
    saturated_share: 0.35 # fluorescence; most Cu L spectra are in electron yield
    saturation: [0.02, 1.0] # Cu's share of the absorption, per L3 step
    latest_start: 930.4 # scans that begin at the foot of the edge
    earliest_stop: 957.0 # or end just past L2
