CREATE TABLE sessions (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    -- Made by `session.blank`, which hands it out again while it is blank.
    reusable  INTEGER NOT NULL,
    updated   INTEGER NOT NULL,
    -- The rest is a fold of the events, written in their transaction.
    title     TEXT NOT NULL DEFAULT '',
    blank     INTEGER NOT NULL DEFAULT 1,
    running   INTEGER NOT NULL DEFAULT 0,
    attention TEXT,
    archived  INTEGER NOT NULL DEFAULT 0,
    parent    TEXT,
    state     TEXT
) STRICT;

CREATE INDEX sessions_running ON sessions (key) WHERE running;
CREATE INDEX sessions_reusable ON sessions (workspace, key) WHERE reusable AND blank;

-- Not WITHOUT ROWID: there, every event over 1 KB would take a page of its own.
CREATE TABLE events (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (session, seq)
) STRICT;

CREATE TABLE blobs (
    id   TEXT PRIMARY KEY,
    data BLOB NOT NULL
) STRICT;

-- A blob goes when the last session that uses it is deleted.
CREATE TABLE blob_uses (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    blob    TEXT NOT NULL,
    PRIMARY KEY (session, blob)
) STRICT, WITHOUT ROWID;

CREATE VIRTUAL TABLE search USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);

-- The answer that each accepted `requestId` got.
CREATE TABLE accepted_prompts (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id      TEXT NOT NULL,
    answer  TEXT NOT NULL,
    PRIMARY KEY (session, id)
) STRICT;

-- Pieces of an answer that is still streaming, kept in case of a crash.
CREATE TABLE partial_answers (
    session   INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request   INTEGER NOT NULL,
    text      TEXT NOT NULL,
    reasoning TEXT NOT NULL
) STRICT;
