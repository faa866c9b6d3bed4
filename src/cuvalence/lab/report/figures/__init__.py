"""The report's figures. Their inputs and captions are given in the `workflow` folder."""
