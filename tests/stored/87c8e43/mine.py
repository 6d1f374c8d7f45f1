import numpy as np


class Frequent:
    def fit(self, X, Y):
        self.frequencies = Y.mean(axis=0)

    def predict_proba(self, X):
        return np.tile(self.frequencies, (len(X), 1))
