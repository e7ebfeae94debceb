"""Starts a bot as one process, contained where it can be. docs/security.md says how."""

from conquian_arena.sandbox.base import Address, Child, Sandbox
from conquian_arena.sandbox.choice import choose, system_has_sandbox

__all__ = ["Address", "Child", "Sandbox", "choose", "system_has_sandbox"]
