"""A league: its folder and settings, its entrants and assignments, and how a bot joins it.

Start with `folder`. `admission` tries a bot out, `hand_ins` records what an entrant sent, and
`outcomes` works out which of their versions plays. The games are played by `scheduling`.
"""
