"""The values that everything exchanges: who plays, what to play, and what happened."""
