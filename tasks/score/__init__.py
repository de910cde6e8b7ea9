"""Putting a trained detector to work. Nothing here imports Prefect, DVC or Great Expectations."""
