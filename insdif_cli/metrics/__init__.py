"""Multi-label metrics. Each takes the true labels first, then scores or predicted sets."""

from insdif_cli.metrics.curves import *  # noqa: F403
from insdif_cli.metrics.definition import METRICS
from insdif_cli.metrics.ranking import *  # noqa: F403
from insdif_cli.metrics.sets import *  # noqa: F403

__all__ = list(METRICS)
