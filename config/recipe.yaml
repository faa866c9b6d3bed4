# Everything that the default model assumes before it sees a spectrum. Energies are in eV, on the
# axis that puts CuO's white line at 931.2. Each key is described in
# workflow/schemas/recipe.schema.json; a misspelt key is an error.

training:
  examples: 3000000
  epochs: 5
  layers: [288, 192, 128]
  screen_layers: [128, 96, 64]
  held_out: 0.2
  leave_out: []

# --- Corrections to FEFF, as [mean, standard deviation]; see physics/line_shapes.py. ---
# The calibration starts from these and moves them as far as the measured curves demand.
theory:
  usual:
    onset: [933.0, 0.5]
    line_area: [0.0, 0.2]
    line_width: [1.1, 0.25]
    line_tails: [0.6, 0.2]
    line_skew: [0.1, 0.2]
    satellite_area: [0.0, 0.1]
    satellite_position: [-2.5, 0.7]
    satellite_width: [1.8, 0.5]
    continuum_start: [-0.5, 0.3]
    stretch: [1.0, 0.05]
    gap: [0.0, 0.4]
    fine_structure: [0.9, 0.25]
    drain: [0.0, 0.2]
    drain_reach: [6.0, 3.0]
    rise: [0.0, 0.12]
    phonon_width: [0.5, 0.25]
    excess_lifetime: [0.2, 0.08] # FEFF broadens by 0.6; photoemission finds 0.3 to 0.5
    split: [19.85, 0.12] # 19.8 by photoemission, 19.97 by FEFF
    l2_weight: [0.485, 0.08]
    l2_line_weight: [0.42, 0.07]
    l2_width: [0.55, 0.15]
  ripple: 0.08
  laboratory_scatter: 0.3
  tail_weight: 0.35
  kinds:
    Cu: # the Fermi edge lies at the 2p3/2 binding energy, 932.65
      onset: [933.2, 0.4]
      continuum_start: [-0.55, 0.1]
      fine_structure: [0.5, 0.25]
      line_area: [0.0, 0.07] # conduction electrons screen the core hole, so it binds little
      satellite_area: [0.0, 0.04]
      drain: [0.0, 0.12]
      gap: [0.0, 0.25]
    Cu2O:
      { onset: [933.8, 0.4], line_area: [2.0, 1.0], line_skew: [0.6, 0.5], gap: [1.5, 1.2] }
    CuO: &cupric
      onset: [931.2, 0.35]
      line_area: [12.0, 4.0] # one d hole
      satellite_area: [0.1, 0.3]
      satellite_position: [6.5, 1.5]
      satellite_width: [2.5, 0.7]
      continuum_start: [2.5, 1.3] # the core hole binds d far more than the continuum
      gap: [1.0, 1.0]
      drain: [0.45, 0.25]
      drain_reach: [15.0, 5.0]
      phonon_width: [1.2, 0.5]
    alloy: # core levels shift with the partner
      { onset: [933.4, 0.45], continuum_start: [-0.55, 0.1], fine_structure: [0.55, 0.2] }
    ionic Cu(I): # band gaps run from Cu2O's to the halides'
      { onset: [934.8, 0.7], line_area: [1.0, 0.8], line_skew: [0.5, 0.5], gap: [1.5, 1.0] }
    covalent Cu(I): # Cu vacancies leave holes in the valence band, which absorb below the edge
      onset: [934.7, 0.8]
      line_area: [0.2, 0.4]
      satellite_area: [0.1, 0.25]
      gap: [1.0, 1.0]
      phonon_width: [0.7, 0.4]
    Cu(I) with holes: # the line is that of the holes, below the conduction band
      onset: [932.3, 0.3]
      line_area: [2.0, 0.9]
      line_width: [1.4, 0.3]
      satellite_position: [2.3, 0.7]
      satellite_area: [0.0, 0.3]
      continuum_start: [2.0, 0.9]
      gap: [0.5, 1.0]
      phonon_width: [1.0, 0.4]
    Cu(II): # the d hole of an ionic salt is purer than CuO's, and its line stronger
      { <<: *cupric, onset: [931.1, 0.35], line_area: [14.0, 4.0], line_width: [1.05, 0.2] }
    Cu(III): # 3d9 with a ligand hole lies above 3d9; the rest is 3d8
      <<: *cupric
      onset: [932.9, 0.25]
      line_area: [15.0, 3.5]
      satellite_area: [1.5, 0.8]
      satellite_position: [8.0, 0.6]
    cuprate Cu(I): # twofold coordination, as in Cu2O
      onset: [934.1, 0.3]
      line_area: [2.5, 1.2]
      line_width: [1.3, 0.35]
      gap: [1.0, 1.0]
      drain: [0.3, 0.25]
    cuprate Cu(II): { <<: *cupric, onset: [931.3, 0.2], line_area: [13.0, 2.5] }
    cuprate hole: # its share of the white line is about the number of holes
      <<: *cupric
      onset: [932.65, 0.2]
      line_area: [13.0, 2.5]
      line_width: [1.6, 0.3]
      continuum_start: [1.2, 1.3]

# --- What people measure, and what they say about it. ---
specimens:
  series: # by their first kind; the others may be mixed with it
    - { share: 0.44, kinds: [Cu, Cu2O, CuO], present: [0.63, 0.63, 0.56], amounts: [1, 1, 1] }
    - { share: 0.06, kinds: [Cu(II), Cu2O, Cu], present: [1, 0.6, 0.5], amounts: [1, 1, 1] }
    - share: 0.055
      kinds: [alloy, Cu2O, CuO]
      present: [1, 0.25, 0.2]
      amounts: [2, 1, 1]
      caution: 5
    - { share: 0.05, kinds: [ionic Cu(I), Cu(II), Cu], present: [1, 0.35, 0.08], amounts: [2, 1, 1] }
    - share: 0.115
      kinds: [covalent Cu(I), Cu(II), Cu, Cu(I) with holes]
      present: [1, 0.2, 0.05, 0.1]
      amounts: [3, 1, 1, 1]
    - share: 0.03 # sulfides reduced in an electrolyser, and sulfided metal
      kinds: [covalent Cu(I), Cu, Cu2O]
      present: [1, 1, 0.2]
      amounts: [1, 1, 1]
    - { share: 0.05, kinds: [Cu(I) with holes, Cu(II)], present: [1, 0.25], amounts: [3, 1] }
    - { share: 0.07, kinds: [Cu(II), ionic Cu(I)], present: [1, 0.25], amounts: [2, 1] }
    - { share: 0.025, kinds: [Cu(III), Cu(II)], present: [1, 0.5], amounts: [1, 1], caution: 6 }
    - share: 0.105 # doping reaches a third of a hole or an electron, seldom more
      kinds: [cuprate Cu(II), cuprate hole, cuprate Cu(I)]
      present: [1, 0.75, 0.4]
      amounts: [8, 2, 1.6]
  common_share: 0.55
  site_polarisation: 0.2
  polarised_share: 0.7
  polarisation: [0.35, 2.5]
  with_elements: 0.5
  with_calibration: 0.25
  converted_share: 0.4
  unbound_elements: 0.35
  forgotten_oxygen: 0.2

overlaps:
  unlisted_share: 0.035
  listed_share: 0.03
  shown_share: [0.9, 0.4, 0.2]
  height: [0.1, 3.0]
  praseodymium_height: [0.2, 5.0]
  praseodymium_position: [929.2, 931.4]
  praseodymium_width: [1.6, 3.6]
  praseodymium_split: [19.4, 20.6]
  praseodymium_m4_height: [0.4, 0.85]
  praseodymium_shoulders: [-0.1, 0.55]
  cerium_position: [882.0, 885.0]
  cerium_plasmon: [27.0, 35.0]
  cerium_width: [6.0, 18.0]
  titanium_position: [914.5, 917.5]
  titanium_width: [1.8, 4.0]
  neighbour_share: 0.08
  neighbour_height: [1.0, 40.0]

instrument:
  calibration_error: 0.3
  careful_share: 0.4
  careful_offset: 0.35
  offset: 1.4
  stray_share: 0.06
  stray_offset: 6.0
  dispersion_error: 0.005
  resolution: [0.1, 2.2]
  tails_share: 0.6
  tail_counts: [0.0, 0.25]
  tail_width: [1.0, 6.0]
  emission_tail: [0.0, 0.4]
  l2_gain: 0.04
  channel: [0.1, 1.5]
  uneven_share: 0.4
  l3_only_share: 0.22
  noise: [0.002, 0.25]
  correlated_share: 0.45
  correlation: [0.4, 2.5]
  energy_jitter: 0.05
  background: [0.3, 30.0]
  background_error: [0.02, 1.0]
  thick_share: 0.5
  thickness: [0.0, 1.2]
  plasmon_energy: [15.0, 28.0]
  plasmon_width: [6.0, 22.0]
  saturated_share: 0.55
  saturation: [0.04, 2.5]
  disorder: [0.0, 0.8]
