"""Multi-label learners, each a scikit-learn estimator."""

from typing import Any

from insdif_cli.learners import registry

__all__ = list(registry.LEARNERS.values())


def __getattr__(class_name: str) -> Any:
    # On demand: reading a finished run should not wait for scikit-learn and Numba to load.
    for name, registered in registry.LEARNERS.items():
        if registered == class_name:
            return registry.learner_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")


def __dir__() -> list[str]:
    return __all__
