"""Prefect flows: the only code that imports prefect or ray."""
