"""Wavelength selectors, one published method a file."""
