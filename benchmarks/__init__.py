"""Benchmarks. Run them all with `make bench`, or some with `python -m benchmarks NAME ...`."""
