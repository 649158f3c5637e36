"""`transfer`: a model for another instrument."""
