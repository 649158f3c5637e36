"""`pick`: which samples to send to the lab."""
