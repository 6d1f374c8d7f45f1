"""The solvers of BSVM and Rank-SVM."""
