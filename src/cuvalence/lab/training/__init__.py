"""Training the default model on simulations made to look like measurements."""
