"""What every worker would load, loaded once by the server that they are forked from."""

import gc
from importlib import import_module

gc.disable()  # importing leaves no garbage, and looking for it would add a fifth
tasks = import_module("insdif_cli.experiment.workers.tasks")
# A third of a second, before Numba's first call.
import_module("numba.core.registry").cpu_target.target_context.refresh()
with import_module("insdif_cli.learners._core.threads").using(1):
    tasks.warm_up(tasks.PLAINEST_LEARNER)
gc.freeze()  # so that no worker's collector copies these pages
gc.enable()
