$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of the cuvalence workflow; see config/README.md.
$defs:
  count: {type: integer, minimum: 1}
  amount: {type: number, minimum: 0}
  share: {type: number, minimum: 0, maximum: 1}
  range:
    type: array
    items: {type: number}
    minItems: 2
    maxItems: 2
  three_shares:
    type: array
    items: {$ref: '#/$defs/share'}
    minItems: 3
    maxItems: 3
  sizes:
    type: array
    items: {$ref: '#/$defs/count'}
    minItems: 1
  names:
    type: array
    items: {type: string}
  path_or_null:
    type: [string, 'null']
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0}
  corpus: {$ref: '#/$defs/path_or_null'}
  structures: {$ref: '#/$defs/names'}
  materials_project:
    type: object
    additionalProperties: false
    properties:
      enabled: {type: boolean}
      ids: {$ref: '#/$defs/names'}
      use_spectra: {type: boolean}
      endpoint: {type: string}
    required: [enabled, ids, use_spectra, endpoint]
  common_phases: {type: string}
  feff:
    type: object
    additionalProperties: false
    properties:
      preset:
        enum: [fast, fine, metal, paper]
      compute_l2: {type: boolean}
      command: {$ref: '#/$defs/path_or_null'}
      batch_size: {$ref: '#/$defs/count'}
      quotas:
        type: [object, 'null']
        propertyNames:
          enum: ['0', '1', '2', '3', mixed, 0, 1, 2, 3]
        additionalProperties: {type: integer, minimum: 0}
      max_sites: {$ref: '#/$defs/count'}
    required: [preset, compute_l2, command, batch_size, quotas, max_sites]
  alignment:
    type: object
    additionalProperties: false
    properties:
      core_level: {$ref: '#/$defs/amount'}
      deltas:
        type: array
        items: {type: number}
        minItems: 3
        maxItems: 3
      anchor: {type: number, maximum: 927}
    required: [core_level, deltas, anchor]
  mixtures:
    type: object
    additionalProperties: false
    properties:
      sets: {type: integer, minimum: 6}
      per_set: {$ref: '#/$defs/count'}
      test_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
    required: [sets, per_set, test_share]
  forest:
    type: object
    additionalProperties: false
    properties:
      trees: {$ref: '#/$defs/count'}
    required: [trees]
  studies:
    type: object
    additionalProperties: false
    properties:
      trees: {$ref: '#/$defs/count'}
      examples: {type: integer, minimum: 2000}
    required: [trees, examples]
  noise:
    type: object
    additionalProperties: false
    properties:
      levels:
        type: array
        items: {$ref: '#/$defs/amount'}
        minItems: 1
      seeds: {$ref: '#/$defs/count'}
    required: [levels, seeds]
  measured:
    type: object
    additionalProperties: false
    properties:
      source: {$ref: '#/$defs/path_or_null'}
      samples: {type: string}
      url: {type: string}
    required: [source, samples, url]
  model:
    type: object
    additionalProperties: false
    properties:
      examples: {type: integer, minimum: 2000}
      epochs: {$ref: '#/$defs/count'}
      layers: {$ref: '#/$defs/sizes'}
      judge_layers: {$ref: '#/$defs/sizes'}
      held_out: {$ref: '#/$defs/share'}
      leave_out: {$ref: '#/$defs/names'}
      specimens:
        type: object
        additionalProperties: false
        properties:
          common_share: {$ref: '#/$defs/three_shares'}
          oxide_series: {$ref: '#/$defs/share'}
          mixed_series: {$ref: '#/$defs/share'}
          mixed_others: {$ref: '#/$defs/share'}
          host_states: {$ref: '#/$defs/three_shares'}
          guest_states: {$ref: '#/$defs/three_shares'}
          alloys_with_elements: {$ref: '#/$defs/share'}
          converted_share: {$ref: '#/$defs/share'}
          unbound_elements: {$ref: '#/$defs/share'}
          forgotten_oxygen: {$ref: '#/$defs/share'}
        required: [common_share, oxide_series, mixed_series, mixed_others, host_states, guest_states,
          alloys_with_elements, converted_share, unbound_elements, forgotten_oxygen]
      theory:
        type: object
        additionalProperties: false
        properties:
          onset:
            type: object
            additionalProperties: false
            properties:
              Cu: {$ref: '#/$defs/range'}
              Cu2O: {$ref: '#/$defs/range'}
              CuO: {$ref: '#/$defs/range'}
              alloy: {$ref: '#/$defs/range'}
              cuprous_oxide: {$ref: '#/$defs/range'}
              cuprous_other: {$ref: '#/$defs/range'}
              cuprous_with_holes: {$ref: '#/$defs/range'}
              cupric: {$ref: '#/$defs/range'}
            required: [Cu, Cu2O, CuO, alloy, cuprous_oxide, cuprous_other, cuprous_with_holes, cupric]
          continuum_gap:
            type: object
            additionalProperties: false
            properties:
              metal: {$ref: '#/$defs/range'}
              covalent: {$ref: '#/$defs/range'}
              ionic: {$ref: '#/$defs/range'}
            required: [metal, covalent, ionic]
          gap_reach: {$ref: '#/$defs/range'}
          energy_stretch: {$ref: '#/$defs/amount'}
          fine_structure:
            type: object
            additionalProperties: false
            properties:
              metal: {$ref: '#/$defs/range'}
              covalent: {$ref: '#/$defs/range'}
              ionic: {$ref: '#/$defs/range'}
            required: [metal, covalent, ionic]
          phonon_width:
            type: object
            additionalProperties: false
            properties:
              metal: {$ref: '#/$defs/range'}
              covalent: {$ref: '#/$defs/range'}
              ionic: {$ref: '#/$defs/range'}
            required: [metal, covalent, ionic]
          excess_lifetime_width: {$ref: '#/$defs/range'}
          core_hole_drain:
            type: object
            additionalProperties: false
            properties:
              metal: {$ref: '#/$defs/range'}
              covalent: {$ref: '#/$defs/range'}
              ionic: {$ref: '#/$defs/range'}
            required: [metal, covalent, ionic]
          core_hole_return: {$ref: '#/$defs/range'}
          satellite_share:
            type: object
            additionalProperties: false
            properties:
              metal: {$ref: '#/$defs/range'}
              covalent: {$ref: '#/$defs/range'}
              ionic: {$ref: '#/$defs/range'}
            required: [metal, covalent, ionic]
          satellite_loss: {$ref: '#/$defs/range'}
          satellite_width: {$ref: '#/$defs/range'}
          ripple: {$ref: '#/$defs/range'}
          vacancy_height: {$ref: '#/$defs/amount'}
          vacancy_depth: {$ref: '#/$defs/range'}
          vacancy_width: {$ref: '#/$defs/range'}
          l2_weight: {$ref: '#/$defs/range'}
          spin_orbit_split: {$ref: '#/$defs/range'}
          white_line_area: {$ref: '#/$defs/amount'}
          white_line_spread: {$ref: '#/$defs/amount'}
          cuo_line_spread: {$ref: '#/$defs/amount'}
          white_line_width: {$ref: '#/$defs/range'}
          white_line_gap: {$ref: '#/$defs/range'}
          continuum_kept: {$ref: '#/$defs/range'}
        required: [onset, continuum_gap, gap_reach, energy_stretch, fine_structure, phonon_width, excess_lifetime_width,
          core_hole_drain, core_hole_return, satellite_share, satellite_loss, satellite_width, ripple,
          vacancy_height, vacancy_depth, vacancy_width, l2_weight, spin_orbit_split, white_line_area,
          white_line_spread, cuo_line_spread, white_line_width, white_line_gap, continuum_kept]
      instrument:
        type: object
        additionalProperties: false
        properties:
          offset: {$ref: '#/$defs/range'}
          calibrated_share: {$ref: '#/$defs/share'}
          calibrated_offset: {$ref: '#/$defs/range'}
          stray_share: {$ref: '#/$defs/share'}
          stray_offset: {$ref: '#/$defs/range'}
          dispersion_error: {$ref: '#/$defs/amount'}
          resolution: {$ref: '#/$defs/range'}
          channel: {$ref: '#/$defs/range'}
          uneven_share: {$ref: '#/$defs/share'}
          noise: {$ref: '#/$defs/range'}
          correlated_share: {$ref: '#/$defs/share'}
          background: {$ref: '#/$defs/range'}
          background_error: {$ref: '#/$defs/amount'}
          neighbour_share: {$ref: '#/$defs/share'}
          thick_share: {$ref: '#/$defs/share'}
          thickness: {$ref: '#/$defs/range'}
          saturated_share: {$ref: '#/$defs/share'}
          saturation: {$ref: '#/$defs/range'}
          latest_start: {$ref: '#/$defs/amount'}
          earliest_stop: {$ref: '#/$defs/amount'}
        required: [offset, calibrated_share, calibrated_offset, stray_share, stray_offset, dispersion_error,
          resolution, channel, uneven_share, noise, correlated_share, background, background_error, neighbour_share,
          thick_share, thickness, saturated_share, saturation, latest_start, earliest_stop]
    required: [examples, epochs, layers, judge_layers, held_out, leave_out, specimens, theory, instrument]
required: [seed, corpus, structures, materials_project, common_phases, feff, alignment, mixtures, forest,
  studies, noise, measured, model]
