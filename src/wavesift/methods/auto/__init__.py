"""The `auto` methods: Gaussian processes with learned channel weights, in several views."""
