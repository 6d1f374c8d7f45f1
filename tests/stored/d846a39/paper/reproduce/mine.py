import numpy as np


class Mine:
    def fit(self, X, Y):
        self.centre = X.mean(axis=0)
        self.mean = Y.mean(axis=0)
        X = X - self.centre
        self.W = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ (Y - self.mean))

    def decision_function(self, X):
        return (X - self.centre) @ self.W + self.mean

    def predict(self, X):
        return self.decision_function(X) > 0.5
