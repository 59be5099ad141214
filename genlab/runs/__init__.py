"""Runs: the folder that holds a trained model, its formats, and recording a training in it."""
