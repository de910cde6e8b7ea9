"""Scikit-learn-style estimators, their preprocessing, losses and training loop."""
