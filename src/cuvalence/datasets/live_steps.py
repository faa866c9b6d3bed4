"""A map's analysis in two steps, so that scan lines can be fitted as they arrive."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.datasets import pooling
from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.answers import Answers, answer
from cuvalence.datasets.joint import as_prediction, fit_alone
from cuvalence.datasets.matching import match
from cuvalence.datasets.results import JointPrediction, References
from cuvalence.datasets.stack import read_stack
from cuvalence.prepare.axis import UnusableAxis
