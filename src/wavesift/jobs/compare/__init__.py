"""`compare`: several methods on the same folds."""
