"""Prefect flows: the only code that imports prefect or ray."""

import os

# Prefect reads these on import. Nothing phones home, and its log stays out of the terminal unless asked for.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    RAY_USAGE_STATS_ENABLED="0",
)
# After Ctrl-C, Python's own helper process clears the libraries' semaphores, and would warn that it did.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
