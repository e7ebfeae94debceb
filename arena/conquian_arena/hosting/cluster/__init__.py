"""Plays blocks on a Dask cluster.

On the runner: `scheduler` connects, `crew` shares blocks out, and `remote` speaks to one worker.
On a worker: `station` plays. `parcels` and `release` serve both ends.
"""
