"""The release of kgcomplete, which every run records."""

__version__ = "0.2.0"
