"""A runner for your own pipelines."""

from .run.local import local_pipeline

__all__ = ["local_pipeline"]
