"""Colours and labels that the report's figures share."""

from cuvalence.core.states import STANDARDS
from cuvalence.plots import palette

STANDARD_COLOURS = palette.STATE_COLOURS[: len(STANDARDS)]
FOREST, DEFAULT, GUIDE = "#555555", "#7B3FA8", "#AAAAAA"
MODELS = (("forest", FOREST), ("default model", DEFAULT))
TRUE, PREDICTED = "True oxidation state", "Predicted state"
