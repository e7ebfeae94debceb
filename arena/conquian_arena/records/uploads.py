"""A bot that an entrant has sent to a hosted league."""

from typing import Literal, NamedTuple

UploadStatus = Literal["waiting", "accepted", "refused"]


class Upload(NamedTuple):
    id: str
    sender: int  # an entrant's id
    owner: int  # the sender's, or their team's
    file: str  # its name
    entry: str  # as --entry takes it, or empty
    variant: str  # what follows the colon in tuned.py:w=0.3, or empty
    size: int  # bytes that it holds on the disk: the file's while it waits, then its snapshot's
    arrived: float  # seconds since 1970
    status: UploadStatus = "waiting"
    version: int | None = None
    notes: tuple[str, ...] = ()  # for a refusal, the reason
