"""The files that instruments write. Each module has `read(path, options) -> Scans`."""
