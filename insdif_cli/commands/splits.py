from pathlib import Path

import click

from insdif_cli.commands.output import Status, deliver, output_flag
from insdif_cli.files import check_output


@click.command(short_help="Write a config's test rows, for another program.")
@click.argument("config")
@click.option("--seed", type=int, metavar="N", help="In place of the config's seed.")
@output_flag()
def splits(config: str, seed: int | None, output: Path | None) -> None:
    """Write a CSV row for each test example of CONFIG: dataset, split and row, both counted from 0.
    A split trains on all the other rows. `kind: given` reads the same file."""
    from insdif_cli import api
    from insdif_cli.experiment import split_file

    with Status() as status:
        (plan,) = api.plans_of([config], Path(), (), status.download, seed=seed)
        check_output(output, [config, *plan.input_files], (".csv",))
        text = split_file.as_text(plan.listed_rows)
    deliver(text, output)
