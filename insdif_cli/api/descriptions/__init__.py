"""What the commands say of data sets, learners and a run's work, before any is done."""
