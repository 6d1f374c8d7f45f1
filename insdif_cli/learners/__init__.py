"""Multi-label learners, each a scikit-learn estimator."""

from typing import TYPE_CHECKING, Any

from insdif_cli.learners import registry

if TYPE_CHECKING:
    from insdif_cli.learners.adtboost import ADTBoostMH as ADTBoostMH
    from insdif_cli.learners.boostexter import BoosTexter as BoosTexter
    from insdif_cli.learners.bsvm import BSVM as BSVM
    from insdif_cli.learners.cnmf import CNMF as CNMF
    from insdif_cli.learners.insdif import InsDif as InsDif
    from insdif_cli.learners.mlknn import MLkNN as MLkNN
    from insdif_cli.learners.prior import Prior as Prior
    from insdif_cli.learners.ranksvm import RankSVM as RankSVM
    from insdif_cli.learners.ridge import KernelRidge as KernelRidge

__all__ = list(registry.LEARNERS.values())


def __getattr__(class_name: str) -> Any:
    # On demand: reading a finished run should not wait for scikit-learn and Numba to load.
    for name, registered in registry.LEARNERS.items():
        if registered == class_name:
            return registry.learner_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
