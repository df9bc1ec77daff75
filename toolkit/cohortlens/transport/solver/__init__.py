"""The kernels of the exact solver, and the proof of each answer."""
