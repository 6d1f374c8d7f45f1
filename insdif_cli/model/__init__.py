"""Everything that is fitted: features, then a learner, then a decision."""
