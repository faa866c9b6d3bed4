"""From what a user has to an answer: one spectrum, a batch of files, a series."""
