"""Models that read at most K raw channels or bands, for a filter or LED instrument."""
