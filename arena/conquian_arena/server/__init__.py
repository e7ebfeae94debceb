"""`conquian host`: a league that takes uploads over HTTP, and plays its games unattended.

`serving` starts it, `routes` lists its addresses, and `guards` checks who asks. An upload reaches
the table by these steps:

1. `receiving` checks the entrant's allowance, and puts the file in the queue on the disk.
2. `supervisor` takes it from the queue, and starts a child process (`jobs`) for it.
3. `judging`, in that child, tries the bot, and has `league.hand_ins` record its version or refusal.
4. `ladder_runner`, in another child, sees the new version and plays what `ladder` schedules.

The pages of `site` then show the stored games, and `own_page` tells the entrant how they stand.
"""
