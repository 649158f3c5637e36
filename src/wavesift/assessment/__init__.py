"""Held-out errors: dividing the samples, nested folds, and what the errors show."""
