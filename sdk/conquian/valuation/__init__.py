"""A learnt estimate of what each `classic` move is worth, from what its player can know.

This is no part of the public interface. It lies in the SDK because the champion, the coach and
the training script must all describe a position in exactly the same way. It needs NumPy, which
`import conquian` does not load.

Leagues hold snapshots of the champion, with weights that were learnt on these features. So
`Network.load` and `estimates` must keep their meaning: new features need a new module.
"""
