"""Multi-label feature selectors, as scikit-learn transformers."""

from insdif_cli.selectors.base import RandomOrder
from insdif_cli.selectors.information import D2F, LRFS, SCLS
from insdif_cli.selectors.rfs import RFS

__all__ = ["D2F", "LRFS", "RFS", "SCLS", "RandomOrder"]
