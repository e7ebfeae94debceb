"""The strongest example: a folder, because it comes with weights."""

from .bot import Champion

__all__ = ["Champion"]
