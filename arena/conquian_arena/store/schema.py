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

_SECOND = """
ALTER TABLE tables RENAME TO lineups;
ALTER TABLE lineups RENAME COLUMN lineup TO bots;
ALTER TABLE games RENAME COLUMN "table" TO lineup;
ALTER TABLE game_tallies RENAME COLUMN "table" TO lineup;
ALTER TABLE deal_tallies RENAME COLUMN "table" TO lineup;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    limits TEXT NOT NULL,  -- JSON
    ending TEXT  -- NULL while it goes on, or if it was killed
);
ALTER TABLE games ADD COLUMN run INTEGER REFERENCES runs;
ALTER TABLE versions ADD COLUMN deal_name TEXT;
"""

_THIRD = """
CREATE TABLE entrants (  -- see records/entrants.py
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    alias TEXT NOT NULL UNIQUE,
    is_team INTEGER NOT NULL,
    team INTEGER REFERENCES entrants,
    bot TEXT UNIQUE REFERENCES bots (key),
    listed INTEGER NOT NULL,
    disqualified INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    late INTEGER NOT NULL,
    refusal TEXT,
    ids TEXT NOT NULL,  -- this and the rest are JSON
    other_names TEXT NOT NULL,
    keys TEXT NOT NULL,
    columns TEXT NOT NULL
);
CREATE INDEX entrants_by_team ON entrants (team);
"""

# These three hold a version's class, and its parameters and packages as JSON. See records/bots.py.
_FOURTH = """
ALTER TABLE versions ADD COLUMN class TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN parameters TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN packages TEXT NOT NULL DEFAULT 'null';
"""

_FIFTH = """
-- The league's history: see history.py. Times are seconds since 1970.
CREATE TABLE moments (
    run INTEGER, second INTEGER, time REAL NOT NULL, last_row INTEGER NOT NULL,
    PRIMARY KEY (run, second)
) WITHOUT ROWID;
CREATE TABLE changes (
    time REAL NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    current INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    suspension TEXT
);
CREATE TABLE places (
    time REAL NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    rank INTEGER NOT NULL,
    score REAL
);
-- Nobody knows when the earlier games were played.
INSERT INTO moments
    SELECT 0, 0, (julianday() - 2440587.5) * 86400, row FROM games ORDER BY row DESC LIMIT 1;
INSERT INTO changes
    SELECT (julianday() - 2440587.5) * 86400, v.id, number = current, retired, suspension
    FROM versions v JOIN bots b ON b.id = v.bot;
"""

_SIXTH = """
CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,  -- SHA-256
    entrant INTEGER REFERENCES entrants,  -- NULL for the organiser
    expires REAL  -- NULL for an invitation, which lasts until the next; else it is a session
) WITHOUT ROWID;
CREATE TABLE uploads (  -- see records/uploads.py
    id TEXT NOT NULL UNIQUE,
    sender INTEGER NOT NULL REFERENCES entrants,
    owner INTEGER NOT NULL REFERENCES entrants,
    file TEXT NOT NULL,
    entry TEXT NOT NULL,
    variant TEXT NOT NULL,
    size INTEGER NOT NULL,
    arrived REAL NOT NULL,
    status TEXT NOT NULL,
    version INTEGER,
    notes TEXT NOT NULL  -- a JSON list
);
CREATE INDEX uploads_by_owner ON uploads (owner, arrived);
CREATE INDEX uploads_by_status ON uploads (status);
"""

_SEVENTH = """
CREATE TABLE deal_sets (
    id INTEGER PRIMARY KEY,
    assignment INTEGER NOT NULL,  -- it may have been undone
    last_version INTEGER,  -- the newest version when its games were first shown
    download TEXT  -- the hash of the one that started its assignment, while that is undone
);
CREATE TABLE new_lineups (
    id INTEGER PRIMARY KEY,
    bots TEXT NOT NULL,  -- version ids, separated by spaces
    planned INTEGER NOT NULL,
    reached INTEGER NOT NULL DEFAULT 0,  -- one more than the highest deal that has a game
    games INTEGER NOT NULL DEFAULT 0,
    deal_set INTEGER NOT NULL DEFAULT 0,  -- 0 for the table's games
    UNIQUE (bots, deal_set)
);
INSERT INTO new_lineups SELECT *, 0 FROM lineups;
DROP TABLE lineups;
ALTER TABLE new_lineups RENAME TO lineups;

CREATE TABLE assignments (  -- see records/hand_ins.py, for hand_ins too
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    started REAL NOT NULL,
    deadline TEXT,  -- ISO 8601
    teams TEXT  -- JSON
);
CREATE TABLE extensions (
    assignment INTEGER REFERENCES assignments,
    entrant INTEGER REFERENCES entrants,
    until TEXT NOT NULL,  -- ISO 8601
    PRIMARY KEY (assignment, entrant)
) WITHOUT ROWID;
CREATE TABLE batches (  -- see batches.py
    id INTEGER PRIMARY KEY,
    command TEXT NOT NULL,
    time REAL NOT NULL,
    assignment INTEGER,
    download TEXT,
    changes TEXT  -- JSON
);
CREATE TABLE hand_ins (
    id INTEGER PRIMARY KEY,
    assignment INTEGER NOT NULL REFERENCES assignments,
    route TEXT NOT NULL,
    time REAL NOT NULL,
    sender INTEGER REFERENCES entrants,
    owner INTEGER REFERENCES entrants,
    people TEXT NOT NULL,  -- a JSON list
    sent REAL,
    late INTEGER,
    version INTEGER REFERENCES versions,
    refusal TEXT,
    mark TEXT,
    batch INTEGER REFERENCES batches,
    moodle_id TEXT
);
CREATE INDEX hand_ins_by_owner ON hand_ins (owner);
CREATE INDEX hand_ins_by_mark ON hand_ins (assignment, mark);

-- All that entrants had handed in becomes the first assignment.
INSERT INTO assignments (name, started) SELECT '1', 0 WHERE EXISTS (
    SELECT 1 FROM entrants WHERE bot IS NOT NULL OR refusal IS NOT NULL
    UNION SELECT 1 FROM facts WHERE key = 'extensions'
);
INSERT INTO extensions
    SELECT 1, each.key, each.value FROM facts, json_each(facts.value) each
    WHERE facts.key = 'extensions';
-- A member's own bot was their grade only while their team had none.
CREATE TEMP TABLE graded AS
    SELECT e.id, CASE
        WHEN e.is_team THEN (SELECT json_group_array(id) FROM entrants WHERE team = e.id)
        WHEN t.bot IS NULL THEN json_array(e.id) ELSE '[]' END AS people
    FROM entrants e LEFT JOIN entrants t ON t.id = e.team;
-- The version that plays comes last, but before any upload that waits.
CREATE TEMP TABLE settled AS
    SELECT e.id, coalesce((
        SELECT min(arrived) - 0.001 FROM uploads WHERE owner = e.id AND status = 'waiting'
    ), strftime('%s') - 1) AS time FROM entrants e;
INSERT INTO hand_ins (assignment, route, time, sender, owner, people, sent, late, version)
    SELECT 1, 'earlier', time, e.id, e.id, people,
        -- With no time, the extension that it has already missed would cover it.
        iif(EXISTS (
            SELECT 1 FROM extensions x JOIN entrants m ON m.id = x.entrant
            WHERE e.id IN (m.id, m.team)
        ), strftime('%s', submitted), NULL),
        iif(number = current, late, EXISTS (
            SELECT 1 FROM uploads
            WHERE owner = e.id AND version = number AND notes LIKE '["It is late%'
        )),
        v.id
    FROM entrants e JOIN graded USING (id) JOIN settled USING (id)
    JOIN bots b ON b.key = e.bot JOIN versions v ON v.bot = b.id
    ORDER BY e.id, number = current, number;
INSERT INTO hand_ins (assignment, route, time, sender, owner, people, refusal)
    SELECT 1, 'earlier', time, id, id, iif(team IS NULL, people, '[]'), refusal
    FROM entrants JOIN graded USING (id) JOIN settled USING (id) WHERE refusal IS NOT NULL;
DROP TABLE temp.graded;
DROP TABLE temp.settled;
DELETE FROM facts WHERE key = 'extensions' OR key LIKE 'choice %';
ALTER TABLE entrants DROP COLUMN late;
ALTER TABLE entrants DROP COLUMN refusal;
ALTER TABLE entrants ADD COLUMN entry TEXT;
ALTER TABLE entrants ADD COLUMN last_members TEXT NOT NULL DEFAULT '[]';
"""

STEPS = (_FIRST, _SECOND, _THIRD, _FOURTH, _FIFTH, _SIXTH, _SEVENTH)
"""SQL scripts, with a semicolon and a line break after each statement. Version n has had n."""
