"""Many spectra of the same few phases, analysed as a whole: what series and maps share."""
