"""Fit the corrections to FEFF to measured spectra, by least squares on their curves."""
