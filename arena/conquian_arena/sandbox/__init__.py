"""Starts a bot as one contained process. docs/security.md says what that prevents."""

from conquian_arena.sandbox.child import Child
from conquian_arena.sandbox.choice import choose
from conquian_arena.sandbox.launcher import Sandbox

__all__ = ["Child", "Sandbox", "choose"]
