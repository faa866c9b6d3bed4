# The selection behind the shipped corpus; see "Growing the corpus" in docs/workflow.md.
feff:
  quotas: { "0": 680, "1": 800, "2": 640, "mixed": 40 }
  max_sites: 2
