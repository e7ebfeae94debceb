"""The rules on plain integers, shared by the SDK's classes and the referee.

A card is one bit, a set of cards is a mask (`bits`), and a move is one integer (`codes`).
"""
