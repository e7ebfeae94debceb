"""Who plays the blocks: worker processes on this machine, this process, or a Dask cluster."""
