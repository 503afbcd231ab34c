"""Kernels in a vector or a matrix, of symbolic dimension."""
