"""What is compiled beside the rules: sets of cards, stored and sent bytes, and features."""
