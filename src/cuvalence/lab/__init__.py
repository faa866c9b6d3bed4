"""What builds the corpus, trains the models and reproduces the paper. Needs the workflow extra."""
