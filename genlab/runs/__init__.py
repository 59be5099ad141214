"""Runs: the folder that holds a trained model, training into it, and the line for the worker."""
