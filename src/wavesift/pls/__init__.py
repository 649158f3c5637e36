"""The batched PLS engine, and the single fits on it: PLS, OPLS and their VIP."""
