"""Products of the features with a few columns, for solvers that take thousands of them."""

from scipy import sparse

from insdif_cli.arrays import Floats, Matrix


class Products:
    def __init__(self, features: Matrix) -> None:
        is_sparse = sparse.issparse(features)
        self._rows = features
        self._columns = features.T.tocsr() if is_sparse else features.T
        is_gram_cheaper = not is_sparse and features.shape[1] < 2 * features.shape[0]
        self._gram = features.T @ features if is_gram_cheaper else None

    def times(self, weights: Floats) -> Floats:
        """Return X W."""
        return self._rows @ weights

    def transposed_times(self, targets: Floats) -> Floats:
        """Return X' Y."""
        return self._columns @ targets

    def gram_times(self, weights: Floats) -> Floats:
        """Return X'X W."""
        if self._gram is None:
            return self.transposed_times(self.times(weights))
        return self._gram @ weights
