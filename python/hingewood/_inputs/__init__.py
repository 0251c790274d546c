"""Turns what a caller passes (rows, labels, parameters, `n_jobs`) into the library's objects."""
