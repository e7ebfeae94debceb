"""An entrant's hand-in, whether collected, uploaded or submitted: its version or its refusal."""

from contextlib import suppress
from dataclasses import replace

from conquian_arena.errors import Refusal
from conquian_arena.intake import Submission
from conquian_arena.intake.names import name_key, numbered
from conquian_arena.league.admission import Admission
from conquian_arena.league.deadlines import Sent, lateness
from conquian_arena.league.register import Register
from conquian_arena.league.submissions import Entry
from conquian_arena.records.entrants import Entrant


def enter_hand_in(
    admission: Admission, register: Register, owner: Entrant, path: str, new: Submission, sent: Sent
) -> Entry:
    """Make `new` the bot of this person or team, or refuse it. That never lifts a sanction."""
    league = admission.league
    # Their alias may be the name that another entrant's bot is still stored under.
    new = replace(new, name=numbered(owner.alias, league.store.bots.keys() - {owner.bot}))
    key = owner.bot or name_key(new.name)
    try:
        late, warnings = _examine(admission, owner, key, new, sent)
    except Refusal as refusal:
        return refuse_hand_in(register, owner, path, str(refusal))
    with league.store.database.transaction(write=True):
        entry = admission.enter(path, new, key, warnings)._replace(name=owner.alias)
        register.update(owner, bot=key, refusal=None)
        if entry.status == "accepted":
            # With no deadline in the league, a course site's word decides.
            is_late = bool(late) or (sent == "late" and league.settings.deadline is None)
            register.update(owner, late=is_late)
    return entry._replace(notes=(late, *entry.notes)) if late else entry


def refuse_hand_in(register: Register, owner: Entrant, path: str, reason: str) -> Entry:
    """Store why a hand-in was refused. The entrant's earlier version stays in play."""
    register.update(owner, refusal=reason)
    return Entry(path, "refused", owner.alias, notes=(reason,))


def try_early(admission: Admission, owner: Entrant, new: Submission, sent: Sent) -> None:
    """Hold the trial that `enter_hand_in` needs, so that nobody need wait for it under the lock."""
    with suppress(Refusal):  # `enter_hand_in` meets the same refusal, and stores it
        _examine(admission, owner, owner.bot or "", new, sent)


def _examine(
    admission: Admission, owner: Entrant, key: str, new: Submission, sent: Sent
) -> tuple[str | None, list[str]]:
    """Return the note on its lateness, if any, and its trial's warnings. Raises Refusal."""
    if owner.disqualified:
        raise Refusal("its entrant is disqualified.")
    if not admission.is_change(new, key):
        return None, []
    return lateness(admission.league, owner, sent), admission.try_out(new, for_entrant=True)
