"""Which method is the user's own, which are its variants, and which are its baselines."""

from collections.abc import Collection

from insdif_cli.experiment.methods.method import Method

Methods = dict[str, Method]


def declared_ours(methods: Methods) -> str | None:
    names = [name for name, method in methods.items() if method.role == "ours"]
    return min(names, key=lambda name: bool(methods[name].swept), default=None)


def users_methods(methods: Methods, recorded: Collection[str] = ()) -> list[str]:
    """Return those that a record lacks, or else that run the user's code. The first is ours.

    Sweeps come last, and a variant is never first.
    """
    users = []
    for name, method in methods.items():
        is_guessed = name not in recorded and (recorded or method.lineage or _is_foreign(method))
        if method.role in ("ours", "variant") or (method.role is None and is_guessed):
            users.append(name)

    def rank(name: str) -> tuple[bool, ...]:
        method = methods[name]
        is_variant = method.role == "variant"
        return method.role != "ours", is_variant, bool(method.swept), not _is_foreign(method)

    return sorted(users, key=rank)


def variants_of(ours: str, methods: Methods, guesses: bool = True) -> list[str]:
    """Without a `role`, a variant is a method that uses our class, or a subclass of it."""
    found = []
    for name, method in methods.items():
        is_guessed = guesses and method.role is None and _descends(method, methods[ours])
        if name != ours and not method.swept and (method.role == "variant" or is_guessed):
            found.append(name)
    return found


def baselines_of(ours: str, methods: Methods) -> list[str]:
    """A sweep of our own class shows its sensitivity, so it is no rival either."""
    variants = variants_of(ours, methods)
    found = []
    for name, method in methods.items():
        is_own_sweep = (
            method.swept and method.role != "baseline" and _descends(method, methods[ours])
        )
        if name != ours and name not in variants and not is_own_sweep:
            found.append(name)
    return found


def _is_foreign(method: Method) -> bool:
    return bool(method.lineage) or not (method.is_built_in or method.use.startswith("sklearn."))


def _descends(method: Method, ours: Method) -> bool:
    if ours.lineage:
        return ours.lineage[0] in method.lineage
    # A run of an earlier release recorded no lineage.
    return _is_foreign(ours) and not ours.is_imported and method.use == ours.use
