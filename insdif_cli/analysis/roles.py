"""Which method is the user's own, which are its variants, and which are its baselines."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from insdif_cli.experiment.methods.method import Method

Methods = dict[str, Method]
_USUAL_REFERENCE = "insdif"


@dataclass(frozen=True)
class Roles:
    """A sweep of a method shows its sensitivity, so it is neither a variant nor a baseline."""

    ours: str  # the reference of the tests
    is_chosen: bool = False  # whether it is the user's, and not merely INSDIF or the first
    variants: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        methods: Methods,
        against: str | None = None,
        recorded: Collection[str] = (),
        guesses_variants: bool = True,
    ) -> Self:
        """Ours is `against`, or else the user's method, or else INSDIF, or else the first.

        `recorded` are the methods whose results come from a record.
        """
        chosen = [against] if against in methods else _users_methods(methods, recorded)
        usual = [name for name, method in methods.items() if method.use == _USUAL_REFERENCE]
        usual.sort(key=lambda name: name != _USUAL_REFERENCE)
        ours = str([*chosen, *usual, *methods][0])
        variants = []
        baselines = []
        for name, method in methods.items():
            is_akin = method.role is None and _descends(method, methods[ours])
            is_own = method.role in ("ours", "variant") or is_akin
            if name == ours or (method.swept and (is_own or _sweeps_another(method, methods))):
                continue
            if method.role == "variant" or (is_akin and guesses_variants):
                variants.append(name)
            else:
                baselines.append(name)
        return cls(ours, bool(chosen), tuple(variants), tuple(baselines))

    def renamed(self, titles: Mapping[str, str]) -> Self:
        variants = tuple(titles[name] for name in self.variants if name in titles)
        baselines = tuple(titles[name] for name in self.baselines if name in titles)
        return replace(self, ours=titles[self.ours], variants=variants, baselines=baselines)


def _users_methods(methods: Methods, recorded: Collection[str]) -> list[str]:
    """Return those that are declared ours, run the user's code, or stand beside baselines.

    They come in that order, with sweeps last.
    """
    has_baselines = bool(recorded) or any(each.role == "baseline" for each in methods.values())
    users = []
    for name, method in methods.items():
        is_guessed = name not in recorded and (has_baselines or _is_foreign(method))
        if method.role == "ours" or (method.role is None and is_guessed):
            users.append(name)

    def rank(name: str) -> tuple[bool, ...]:
        method = methods[name]
        return method.role != "ours", bool(method.swept), not _is_foreign(method)

    return sorted(users, key=rank)


def _sweeps_another(sweep: Method, methods: Methods) -> bool:
    """Whether the method that it varies is there by itself too."""
    unswept = (each for each in methods.values() if not each.swept)
    return any((each.use, each.select) == (sweep.use, sweep.select) for each in unswept)


def _is_foreign(method: Method) -> bool:
    return bool(method.lineage) or not (method.is_built_in or method.use.startswith("sklearn."))


def _descends(method: Method, ours: Method) -> bool:
    """Whether it uses our class, or a subclass of it."""
    if ours.lineage:
        return ours.lineage[0] in method.lineage
    # A run of an earlier release recorded no lineage.
    return _is_foreign(ours) and not ours.is_imported and method.use == ours.use
