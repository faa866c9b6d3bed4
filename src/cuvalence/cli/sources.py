"""Options that `predict` and `map` share."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from cuvalence import readers
from cuvalence.core.spectrum import Spectrum


def low_loss_choice(options: Namespace) -> Callable[[Spectrum], Spectrum]:
    """Gives a spectrum the low-loss data that the user asked for."""
    if options.low_loss is None:
        return lambda spectrum: spectrum
    chosen = None if str(options.low_loss) == "none" else readers.read_low_loss(options.low_loss)
    return lambda spectrum: replace(spectrum, low_loss=chosen)
