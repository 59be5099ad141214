"""Comparing models: the variables, sweeps, verdicts and the report."""
