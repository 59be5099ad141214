"""Serving people: the queue of runs for the worker, workspaces, and a host's caps."""
