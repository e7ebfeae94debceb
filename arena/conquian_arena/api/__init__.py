"""The functions and classes that `conquian_arena` exports, and that the commands call."""
