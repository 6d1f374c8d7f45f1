"""Running experiments, and keeping their folders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from insdif_cli.api.arguments import AnyPath, listed
from insdif_cli.api.descriptions.dry_run import describe_work
from insdif_cli.api.questions import ask_before_running
from insdif_cli.api.reports import export_run
from insdif_cli.document.blocks import Block
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment import split_file
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.data import ExperimentData
from insdif_cli.experiment.introduction import introduce
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import Conclusion, execute
from insdif_cli.experiment.storage import prune as pruning
from insdif_cli.experiment.storage.folder import check_is_ours, default_folder
from insdif_cli.experiment.storage.run import Run
from insdif_cli.experiment.workers import cluster, pool
from insdif_cli.export.writing import check_folder
from insdif_cli.files import check_output, user_path, write_text
from insdif_cli.permissions import with_umask


def run(
    config: AnyPath | Mapping[str, Any],
    *,
    out: AnyPath | None = None,
    learners: Sequence[str] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    force: bool = False,
    export: AnyPath | None = None,
) -> Run:
    """Run an experiment. Trials that its folder already holds are reused.

    Args:
        config: a bundled name, a path, or a dict with the YAML's keys. In a dict, a data set may
            be {"name", "features", "labels"}, of shapes (examples, features) and
            (examples, labels), and a learner's `use` may be a class or an estimator.
        out: the run folder, by default results/NAME.
        learners: run only these methods. Other finished ones stay.
        seed: in place of the config's.
        jobs: the cores to use, by default all. Results depend on it only by rounding.
        scheduler: the address of a dask.distributed cluster to send the trials to.
        timeout: the seconds that a trial may take, in place of the config's.
        force: refit stored trials, and write even to a folder that holds something else.
        export: a folder to write the experiments section to, as the config's `report` asks.

    Raises:
        InsdifError: a trial failed. The others are stored.
    """
    overrides = {"seed": seed, "timeout": timeout}
    conclusions = run_all(
        [config], out, learners, jobs, scheduler, force, export=export, **overrides
    )
    main, *_ = map(finished, list(conclusions))
    export_run([main], export)
    return main


def finished(conclusion: Conclusion) -> Run:
    if conclusion.failures:
        raise InsdifError("\n\n".join([*conclusion.errors(), conclusion.summary()]))
    return conclusion.run


def run_all(
    configs: Sequence[Any],
    out: AnyPath | None,
    learners: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    *,
    export: AnyPath | None,
    **overrides: Any,
) -> Iterator[Conclusion]:
    """Run each config in turn, and then its studies. All are checked before any begins."""
    plans = plans_of(configs, out, learners, **overrides)
    if export:
        check_folder(user_path(export))
    with executing(jobs, scheduler, force) as carry_out:
        for plan in plans:
            check_is_ours(plan.folder, plan.prepare().manifest, force)
        ask_before_running(plans, jobs)
        for plan in plans:
            introduce(plan)
            yield carry_out(plan)


@contextmanager
def executing(
    jobs: int | None, scheduler: str | None, force: bool
) -> Iterator[Callable[[Plan], Conclusion]]:
    """Give a function that carries out a prepared plan, here or on the cluster."""
    if jobs is not None and (scheduler or not isinstance(jobs, int) or jobs < 1):
        raise InputError("jobs is a whole number from 1, and not for use with a scheduler.")
    with ExitStack() as stack:
        remote = stack.enter_context(cluster.connect(scheduler)) if scheduler else None

        def carry_out(plan: Plan) -> Conclusion:
            local = partial(pool.run_locally, limit=jobs, folder=plan.home)
            return execute(plan, remote or local, force, jobs)

        yield carry_out


def list_work(
    configs: Sequence[Any],
    out: AnyPath | None,
    learners: Sequence[str],
    force: bool,
    **overrides: Any,
) -> list[Block]:
    """Check the configs and describe their trials, but run none."""
    plans = plans_of(configs, out, learners, **overrides)
    return [block for plan in plans for block in describe_work(plan, force)]


def splits(config: AnyPath, seed: int | None, output: Path | None) -> str:
    """Return the config's test rows as CSV, and write them to any `output`."""
    data = ExperimentData(load_config(config, seed=seed))
    check_output(output, [config, *data.input_files()], (".csv",))
    text = split_file.as_text({name: each.listed_splits for name, each in data.loaded.items()})
    if output:
        with with_umask(data.umask()):
            write_text(output, text)
    return text


def prune(folder: AnyPath, dry_run: bool) -> list[int]:
    """Delete the trials that no method uses, and return the size of each."""
    return pruning.prune(user_path(folder), dry_run)


def plans_of(
    configs: Sequence[Any], out: AnyPath | None, learners: Sequence[str], **overrides: Any
) -> list[Plan]:
    loaded = [load_config(each, **overrides) for each in configs]
    folders = [user_path(out) if out else default_folder(each.name) for each in loaded]
    if len(set(folders)) < len(folders):
        raise InputError("Two configs would share a run folder. Give each a name, and no --out.")
    pairs = zip(loaded, folders, strict=True)
    return [plan for pair in pairs for plan in Plan.with_studies(*pair, listed(learners))]
