"""`inspect`: a look at the spectra before any calibration."""
