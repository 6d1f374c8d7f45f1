"""The features that a selector has kept."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, Matrix


@dataclass(frozen=True, eq=False)
class Selection:
    order: Indices  # the kept features, the best first
    # A learner that tells a text's terms from a table by their places gets zeros for the others.
    keeps_places: bool = False

    def transform(self, features: Matrix) -> Matrix:
        if not self.keeps_places:
            kept = features[:, np.sort(self.order)]
            return kept if sparse.issparse(kept) else np.ascontiguousarray(kept)
        kept = features.copy()
        kept.data[~np.isin(kept.indices, self.order)] = 0
        kept.eliminate_zeros()
        return kept
