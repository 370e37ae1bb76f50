"""Speed and calibration figures. Run one as `python -m benchmarks.NAME`."""
