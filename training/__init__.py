"""Remake the bundled networks. `python -m training --help` lists the steps."""
