"""From a computed structure to the spectrum that an instrument would measure."""
