"""Why a guard may be silent. Checks only look: what they find is left as it is."""
