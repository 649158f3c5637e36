"""What the spectra show without lab values: components, odd scans, a spread of samples."""
