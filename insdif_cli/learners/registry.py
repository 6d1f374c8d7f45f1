"""The built-in learners by name."""

from importlib import import_module
from typing import TYPE_CHECKING

from insdif_cli.errors import InputError, suggest

if TYPE_CHECKING:
    from insdif_cli.learners.base import Ranker

# The name in a config, which is also the module's, and the class.
LEARNERS = {
    "insdif": "InsDif",
    "boostexter": "BoosTexter",
    "adtboost": "ADTBoostMH",
    "ranksvm": "RankSVM",
    "cnmf": "CNMF",
    "bsvm": "BSVM",
    "mlknn": "MLkNN",
    "ridge": "KernelRidge",
    "br": "BinaryRelevance",
    "cc": "ClassifierChain",
    "ecc": "EnsembleOfChains",
    "rakel": "RAkEL",
    "lift": "LIFT",
    "llsf": "LLSF",
    "glocal": "GLOCAL",
    "camel": "CAMEL",
    "pml_ni": "PMLNI",
    "forest": "Forest",
    "text_ridge": "TextRidge",
    "local_ridge": "LocalRidge",
    "blend": "Blend",
    "prior": "Prior",
}


def learner_class(name: str) -> "type[Ranker]":
    if name not in LEARNERS:
        raise InputError(f"Unknown learner {name!r}. {suggest(name, ['auto', *LEARNERS], 30)}")
    return getattr(import_module(f"insdif_cli.learners.{name}"), LEARNERS[name])
