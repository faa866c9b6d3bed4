# The selection behind most of the shipped corpus; see docs/corpus.md.
feff:
  quotas: { "0": 680, "1": 800, "2": 640, "mixed": 40 }
  max_sites: 2
