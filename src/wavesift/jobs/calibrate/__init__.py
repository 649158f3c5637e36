"""`calibrate`: choose wavelengths, fit, validate and report."""
