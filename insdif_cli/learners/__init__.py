"""Multi-label learners, each a scikit-learn estimator."""

from importlib import import_module
from typing import Any

from insdif_cli.learners import registry

_MODULES = {class_name: name for name, class_name in registry.LEARNERS.items()}
_MODULES |= {"InstanceDifferentiation": "two_stages", "TwoLevelMIML": "two_stages"}
__all__ = list(_MODULES)


def __getattr__(class_name: str) -> Any:
    # On demand: reading a finished run should not wait for scikit-learn and Numba to load.
    if class_name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[class_name]}"), class_name)


def __dir__() -> list[str]:
    return __all__
