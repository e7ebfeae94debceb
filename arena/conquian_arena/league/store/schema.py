"""The database's layout, as the steps that lead to it.

A released step is never edited. A change is a new step at the end, which older leagues are taken
through when they are opened.
"""

APPLICATION_ID = 0x436F6E71  # "Conq"

_FIRST = """
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE bots (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,  -- the name, folded
    name TEXT NOT NULL,
    current INTEGER NOT NULL,  -- a version's number
    retired INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    bot INTEGER NOT NULL REFERENCES bots,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    entry TEXT NOT NULL,
    command TEXT NOT NULL,  -- a JSON list
    source TEXT NOT NULL,
    submitted TEXT NOT NULL,
    suspension TEXT,
    games INTEGER NOT NULL DEFAULT 0,  -- this and strikes count from its last pardon
    strikes INTEGER NOT NULL DEFAULT 0,
    decisions INTEGER NOT NULL DEFAULT 0,
    microseconds INTEGER NOT NULL DEFAULT 0,
    longest INTEGER NOT NULL DEFAULT 0,
    log_size INTEGER NOT NULL DEFAULT 0,
    UNIQUE (bot, number)
);

-- The schedule. Each table plays its deals, counted from 0, in every rotation.
CREATE TABLE tables (
    id INTEGER PRIMARY KEY,
    lineup TEXT NOT NULL UNIQUE,  -- version ids, separated by spaces
    planned INTEGER NOT NULL,
    reached INTEGER NOT NULL DEFAULT 0,  -- one more than the highest deal that has a game
    games INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE games (
    row INTEGER PRIMARY KEY,
    "table" INTEGER NOT NULL REFERENCES tables,
    deal INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    id BLOB NOT NULL,
    deal_id BLOB NOT NULL,
    verdict TEXT NOT NULL,  -- see verdicts.py
    kind TEXT,  -- of a forfeit
    message TEXT,
    sandbox TEXT NOT NULL,
    printed INTEGER NOT NULL,  -- a bit for each seat that had a log, kept or not
    rounds BLOB NOT NULL,  -- this and the next two: see records/packing.py
    seeds BLOB NOT NULL,
    times BLOB NOT NULL,
    UNIQUE ("table", deal, rotation)
);
CREATE INDEX games_by_id ON games (id);

CREATE TABLE logs (
    game BLOB NOT NULL,  -- its id
    seat INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    forfeited INTEGER NOT NULL,
    log TEXT NOT NULL,  -- JSON, in ASCII
    UNIQUE (game, seat)
);
CREATE INDEX logs_by_version ON logs (version, forfeited);

-- Counts of the games above, changed in the same transaction.
CREATE TABLE game_tallies (
    "table" INTEGER, rotation INTEGER, verdict TEXT, kind TEXT, games INTEGER NOT NULL,
    PRIMARY KEY ("table", rotation, verdict, kind)
) WITHOUT ROWID;
CREATE TABLE deal_tallies (
    "table" INTEGER, verdicts TEXT, deals INTEGER NOT NULL, PRIMARY KEY ("table", verdicts)
) WITHOUT ROWID;
CREATE TABLE sandbox_tallies (sandbox TEXT PRIMARY KEY, games INTEGER NOT NULL) WITHOUT ROWID;
"""

STEPS = (_FIRST,)
"""SQL scripts, with a semicolon and a line break after each statement. Version n has had n."""
