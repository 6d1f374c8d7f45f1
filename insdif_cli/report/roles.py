"""Which method is the user's own, which are its variants, and which are its baselines."""

from typing import NamedTuple

from insdif_cli.experiment.methods.method import Method


class Roles(NamedTuple):
    ours: str
    variants: list[str]
    baselines: list[str]


def roles_of(methods: dict[str, Method], against: str | None) -> Roles:
    users = [name for name, method in methods.items() if not method.is_built_in]
    ours = against or next(iter([*users, *methods]))
    return Roles(ours, [], [name for name in methods if name != ours])
