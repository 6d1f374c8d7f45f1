"""A plan's work as jobs, in the order in which they should start."""

from typing import TYPE_CHECKING, NamedTuple

from insdif_cli.datasets.dataset import Examples
from insdif_cli.errors import InsdifError
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.storage.manifest import TrialId

if TYPE_CHECKING:
    from insdif_cli.experiment.workers.pool import Job
    from insdif_cli.experiment.workers.tasks import Work


class Task(NamedTuple):
    key: str
    place: TrialId  # whose method and split it works on
    work: "Work"


def largest_first(plan: Plan, tasks: list[Task]) -> tuple["list[Job]", dict[str, Examples]]:
    """Order the jobs so that no core waits at the end for one long trial."""
    from insdif_cli.experiment.workers.scheduling import Trial, jobs_on

    trials: dict[str, list[Trial]] = {}
    for key, place, work in tasks:
        data = plan.datasets[place[0]]
        split = place[1]
        loaded = plan.data.loaded[data.plain_name]
        if loaded.hash != data.hash:
            raise InsdifError(f"{data.plain_name} changed as the run began. Run the command again.")
        setup = loaded.splits[split], *plan.draws_for(data, split), data.copy_rule
        trials.setdefault(data.plain_name, []).append(
            Trial(key, plan.method_at(place), setup, work)
        )
    examples = {name: plan.data.loaded[name].data.examples for name in trials}
    timeout = plan.config.experiment.timeout
    jobs = [job for name in trials for job in jobs_on(name, examples[name], trials[name], timeout)]
    jobs.sort(key=lambda job: -job.effort)
    # But first one trial of each learner, so that on a first run no two workers compile the same.
    firsts = {job.warm_up: job.key for job in reversed(jobs)}
    jobs.sort(key=lambda job: not job.is_external and firsts[job.warm_up] != job.key)
    return jobs, examples
