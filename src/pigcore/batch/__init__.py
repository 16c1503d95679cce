"""Many games at once, as NumPy arrays. Needs the extra ``numpy``."""

from .._support import needs_extra

with needs_extra("numpy", __name__):
    from ._batch import Batch

__all__ = ["Batch"]
