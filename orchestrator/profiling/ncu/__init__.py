"""Nsight Compute: its CSV, and the calibration capture that joins it with a microbenchmark."""
