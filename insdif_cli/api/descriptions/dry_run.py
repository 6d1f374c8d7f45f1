"""What a run would do, for `--dry-run`."""

from collections import Counter
from collections.abc import Iterator

from insdif_cli.datasets.catalog.download import is_at_hand
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.document.blocks import Block, Heading, Paragraph, Table
from insdif_cli.errors import counted, listing
from insdif_cli.experiment.introduction import notes_on_the_record
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import imported_outcomes, known_rows
from insdif_cli.experiment.storage.folder import check_is_ours


def describe_work(plan: Plan, force: bool) -> Iterator[Block]:
    """Checks all that a run checks, but downloads nothing and writes nothing."""
    experiment = plan.config.experiment
    sources = [str(entry.path) for entry in experiment.datasets]
    absent = [name for name in sources if name in CATALOG and not is_at_hand(CATALOG[name])]
    evaluations = list(map(experiment.evaluation_of, experiment.datasets))
    stored = Counter[str]()
    sizes = dict(zip(sources, (e.n_splits for e in evaluations), strict=True))
    n_levels = max(1, len(experiment.levels))
    if absent:
        plan.find_encoders()
        plan.load_metrics()
        learners = plan.check_methods()
    else:
        learners = plan.prepare().manifest.learners
        evaluations = [data.evaluation for data in plan.manifest.datasets]
        check_is_ours(plan.folder, plan.manifest, force)
        done = known_rows(plan, force, dry_run=True)
        stored.update(learner for *_, learner in done)
        for _ in imported_outcomes(plan, done):
            pass  # reading them checks them
        sizes = {data.plain_name: data.n_splits for data in plan.manifest.datasets}
    rows = []
    for method in learners:
        if method.name not in plan.selected:
            continue
        total = n_levels * sum(
            count for name, count in sizes.items() if name not in (method.skip or ())
        )
        counts = stored[method.name], total - stored[method.name]
        rows.append([method.name, method.use, method.scale or "auto", *map(str, counts)])
    protocols = " or ".join(dict.fromkeys(map(str, evaluations)))
    yield Heading(f"{plan.config.title}: {protocols}, seed {experiment.seed}")
    yield Paragraph(f"Data: {listing(sources, 20)}.")
    for study, levels in (experiment.study or {}).items():
        yield Paragraph(f"Each is run with {study} at {listing(f'{each:g}' for each in levels)}.")
    yield Table.of_text(["Learner", "Uses", "Scale", "Stored", "To run"], rows)
    if absent:
        yield Paragraph(f"To download first: {listing(absent, 20)}.")
    else:
        yield from map(Paragraph, notes_on_the_record(plan, done))
    yield Paragraph(
        f"{counted(sum(int(row[-1]) for row in rows), 'trial')} to run, into {plan.folder}."
    )
