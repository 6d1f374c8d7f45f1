import numpy as np


class Mine:
    def __init__(self, alpha=1.0, shift=0.5):
        self.alpha, self.shift = alpha, shift

    def fit(self, X, Y):
        self.W = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ (Y - self.shift))

    def decision_function(self, X):
        return X @ self.W
