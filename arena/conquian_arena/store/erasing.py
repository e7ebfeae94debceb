"""Takes what people wrote, and what names them, out of a database. Their games stay."""

import json
from collections.abc import Collection

from conquian_arena.records.bots import ERASED
from conquian_arena.records.export import without_own_words
from conquian_arena.records.games import FORFEIT_KINDS, Forfeit
from conquian_arena.records.totals import seated
from conquian_arena.store import Store
from conquian_arena.store.verdicts import forfeiters_code

_AMONG = "IN (SELECT value FROM json_each(?))"


def erase_versions(store: Store, versions: Collection[int]) -> None:
    """Forget these versions' files, logs and messages. Nothing then refers to their snapshots."""
    db, ids = store.database, json.dumps(list(versions))
    db.rows(
        f"""UPDATE versions SET digest = '', entry = '', command = '[]', class = '',
                parameters = '', packages = 'null', source = ?, deal_name = NULL, log_size = 0
            WHERE id {_AMONG}""",
        *(ERASED, ids),
    )
    db.rows(f"DELETE FROM logs WHERE version {_AMONG}", ids)
    for id in versions:
        store.facts.failed_start(id).set("")
    for table, version in (("versions", "id"), ("changes", "version")):
        db.rows(
            f"""UPDATE {table} SET suspension = 'The reason was erased.'
                WHERE suspension IS NOT NULL AND {version} {_AMONG}""",
            ids,
        )
    seats = [
        (lineup, rotation, seat)
        for lineup, bots in db.rows("SELECT id, bots FROM lineups")
        for rotation in range(len(bots.split()))
        for seat, bot in enumerate(seated(tuple(map(int, bots.split())), rotation))
        if bot in versions
    ]
    plain = {kind: without_own_words(Forfeit(0, kind, "")).message for kind in FORFEIT_KINDS}
    db.each(
        """UPDATE games SET printed = printed & ~(1 << ?),
               message = iif(verdict = ?, json_extract(?, '$."' || kind || '"'), message)
           WHERE lineup = ? AND rotation = ?""",
        [(seat, forfeiters_code(seat), json.dumps(plain), *place) for *place, seat in seats],
    )


def rename_bot(store: Store, key: str, name: str) -> None:
    """Change a bot's stored name, from which its games' cards and ids followed."""
    store.database.rows("UPDATE bots SET key = ?1, name = ?1 WHERE key = ?2", name, key)
    store.database.rows("UPDATE entrants SET bot = ? WHERE bot = ?", name, key)


def erase_hand_ins(store: Store, entrant: int) -> None:
    """Blank what the records and `undo` keep of an entrant, even under a match that was wrong."""
    db = store.database
    theirs = """?1 IN (sender, owner) OR (assignment, mark) IN (
                    SELECT assignment, mark FROM hand_ins WHERE ?1 IN (sender, owner))"""
    db.rows(
        f"""UPDATE hand_ins SET refusal = iif(refusal IS NULL, NULL, 'its reason was erased.'),
                moodle_id = NULL WHERE {theirs}""",
        entrant,
    )
    senders = db.rows(f"SELECT ?1 UNION SELECT sender FROM hand_ins WHERE {theirs}", entrant)
    paths = [(f'$.entrants."{id}"',) for (id,) in senders]
    db.each("UPDATE batches SET changes = json_remove(changes, ?)", paths)


def erase_uploads(store: Store, entrant: int) -> list[str]:
    """Delete an entrant's tokens and uploads. Return the uploads' ids."""
    db, theirs = store.database, "FROM uploads WHERE ? IN (sender, owner)"
    uploads = [id for (id,) in db.rows(f"SELECT id {theirs}", entrant)]
    db.rows(f"DELETE {theirs}", entrant)
    db.rows("DELETE FROM tokens WHERE entrant = ?", entrant)
    return uploads
