"""Starts a bot as one contained process. docs/security.md says what holds, and what does not."""

from conquian_arena.hosting.sandbox.child import Child
from conquian_arena.hosting.sandbox.choice import choose
from conquian_arena.hosting.sandbox.launcher import Sandbox

__all__ = ["Child", "Sandbox", "choose"]
