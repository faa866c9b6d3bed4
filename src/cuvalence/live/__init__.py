"""Results while the experiment runs: from a folder that fills, or straight from the detector."""
