from typing import NamedTuple

from insdif_cli.arrays import Floats


class Solution(NamedTuple):
    dual_coef: Floats  # examples x labels
    biases: Floats
    scores: Floats  # of the training examples, without the biases
    gap: float
    iterations: int
