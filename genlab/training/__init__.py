"""Training, all in memory: its config, the dataset, the loss, a step, and the loop."""
