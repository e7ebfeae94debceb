"""The network of the first release's champion, for the copies of it that leagues have stored.

They import `Network` from here and bring their own weights, so nothing in this package may change
what `estimates` gives. New bots use `conquian.rl`.
"""
