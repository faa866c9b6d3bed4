"""From crystal structures to FEFF spectra, and the corpus that keeps them."""
