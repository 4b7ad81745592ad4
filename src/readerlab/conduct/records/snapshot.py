"""The earlier name of `transcript`, which `planning.dry_run` still imports."""

from readerlab.conduct.records.transcript import Reading

__all__ = ["Reading"]
