"""`conquian host`: a league that takes uploads over HTTP, and plays its games unattended."""
