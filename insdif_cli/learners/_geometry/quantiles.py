"""A value's place among a column's quantiles."""

import numpy as np

from insdif_cli.arrays import Floats


def quantile_of(values: Floats, quantiles: Floats) -> Floats:
    """A value that spans several quantiles gets the middle one."""
    levels = np.linspace(0, 1, len(quantiles))
    return (
        np.interp(values, quantiles, levels) - np.interp(-values, -quantiles[::-1], -levels[::-1])
    ) / 2
