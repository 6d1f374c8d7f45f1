"""How far a rerun of the same code may differ: by another processor's rounding, and no more."""

import math

# Another processor moves last digits, and so flips the odd prediction. For a metric that is not a
# share, such as coverage, this is relative.
TOLERANCE = 0.003
_MOST = 0.01
_SHARE_OF_A_DEVIATION = 0.25


def margin_of(mean: float, n_tested: int) -> float:
    """On a small data set, one flipped prediction moves a mean by more than the usual margin."""
    return min(max(TOLERANCE, 1.001 / n_tested), _MOST) * max(1, abs(mean))


def deviation_margin(deviation: float, shift: float, margin: float, n_splits: int) -> float:
    """`shift` is how far the mean has moved, and `margin` how far it may.

    A change on one of n splits moves the deviation up to root n times as far as the mean. A small
    deviation gets a smaller margin, or it could be passed off as none.
    """
    root = math.sqrt(n_splits)
    return min(root * margin, _SHARE_OF_A_DEVIATION * deviation + root * abs(shift))


def may_tip(p_value: float, alpha: float) -> bool:
    """Whether rounding may take this p-value to the other side of the level."""
    return alpha / 2 <= p_value <= 2 * alpha
