"""`conquian debug`: runs a bot on a recorded game, in the sandbox or in this process."""
