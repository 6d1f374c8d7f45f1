"""What every learner needs: parameters, costs and compilation."""
