class Frequent:
    def fit(self, X, Y):
        self.frequent = Y.mean(axis=0) > 0.5

    def predict(self, X):
        return [self.frequent] * len(X)
