"""Serving people: each one's workspace, the queue of runs for the worker, and a host's caps."""
