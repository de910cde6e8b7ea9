"""Training: plan the runs, fit them into a cache, and publish them with their alerts and champions."""
