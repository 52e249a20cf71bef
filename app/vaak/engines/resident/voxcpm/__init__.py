"""OpenBMB's VoxCPM2."""
