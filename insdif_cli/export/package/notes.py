"""What a package tells its reviewer, and what an export tells its author of that package."""

from collections.abc import Iterator

from insdif_cli.errors import listing
from insdif_cli.export.package.inventory import Inventory

_README = """# Checking these results

Running a config runs the Python files that it names, so read those first.

Install insdif {version} under Python {python}. Then, in the folder that holds this one, run:

    pip install -r reproduce/requirements.txt
    insdif verify .

That reruns the experiments, and holds the tables, `numbers.tex`, `results.tex` and `published.yaml`
to the result. It allows only for another processor's rounding.
{recorded}
## What is not here

{lacking}

## The files

`trials.csv` has the authors' result on each split, and `splits.csv` lists the splits' test rows.
`data.yaml` has each data file's SHA-256 and its source. insdif downloads the public ones itself.

To see which claims hold under other seeds, run this in the folder `reproduce`:

    insdif audit {configs} --published published.yaml
"""
_ALL = 1000


def readme(
    inventory: Inventory,
    packages: list[str],
    versions: dict[str, str],
    configs: list[str],
    records: list[str],
) -> str:
    """`packages` are those that only the authors have."""
    recorded = "".join(
        f"\nSome baselines come from insdif's record {name}. `--refit` fits them too.\n"
        for name in records
    )
    lacking = "\n\n".join(_lacking(inventory, packages))
    return _README.format(
        version=versions["insdif"],
        python=versions["python"],
        configs=" ".join(configs),
        recorded=recorded,
        lacking=lacking or "The runs were not seen to read any file that is not here or public.",
    )


def _lacking(inventory: Inventory, packages: list[str]) -> Iterator[str]:
    lists = {
        "Ask the authors for these files, and put them at these paths": [
            f"reproduce/{place}" for place in inventory.needed
        ],
        "Ask the authors for these packages, which are on no index": packages,
        "This code was withheld, since it holds a credential or a path of the authors' machine": [
            f"reproduce/{place}" for place in inventory.withheld_code
        ],
        "These parameters were withheld for the same reason. If the method needs them, give your "
        "own in the config": list(inventory.layout.withheld),
        "The code also loaded these files, from outside the authors' project": sorted(
            inventory.outside
        ),
    }
    for heading, names in lists.items():
        if names:
            yield f"{heading}:\n\n" + "\n".join(f"    {' '.join(n.splitlines())}" for n in names)
    if inventory.credentials:
        yield "The code read credentials from a file of its own. If it needs them, use yours."


def for_the_author(inventory: Inventory, packages: list[str]) -> Iterator[str]:
    if inventory.copied:
        yield (
            f"reproduce has a copy of this code: {listing(inventory.copied, _ALL)}. Read it before "
            "you share it."
        )
    for place, why in inventory.withheld_code.items():
        yield f"Warning: a reviewer lacks {place}. It was withheld, since its {why}."
    for name, what in inventory.layout.withheld.items():
        yield f"Warning: the parameter {name} was withheld, since it holds {what}."
    if inventory.credentials:
        names = listing(sorted(inventory.credentials), _ALL)
        yield f"Your code read credentials from {names}. A reviewer is told to use their own."
    if inventory.outside:
        names = listing(sorted(inventory.outside), 10)
        yield f"Warning: a reviewer lacks what your code loaded from outside its folder: {names}."
    if needed := [*inventory.needed, *(f"the package {name}" for name in packages)]:
        yield f"A reviewer must be given: {listing(needed, 10)}."
