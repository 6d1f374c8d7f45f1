"""What every worker would load, loaded once by the server that they are forked from."""

from numba.core.registry import cpu_target

from insdif_cli.experiment.workers import tasks  # noqa: F401

cpu_target.target_context.refresh()  # a third of a second, before Numba's first call
