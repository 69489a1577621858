-- A long log is copied or deleted in many commits, so that other sessions can write in between.
-- Meanwhile its session is hidden, and one that is left hidden is removed.

ALTER TABLE sessions ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;

CREATE INDEX sessions_hidden ON sessions (key) WHERE hidden;

CREATE VIEW whole_sessions AS SELECT * FROM sessions WHERE NOT hidden;

CREATE INDEX events_todos ON events (session, seq) WHERE body GLOB '{"type":"todo/change"*';

CREATE VIEW todo_changes AS SELECT session, seq, time, body FROM events INDEXED BY events_todos
WHERE body GLOB '{"type":"todo/change"*';

CREATE INDEX events_baselines ON events (session, seq) WHERE body GLOB '{"type":"goal/baseline"*';

CREATE VIEW baselines AS SELECT session, seq, time, body FROM events INDEXED BY events_baselines
WHERE body GLOB '{"type":"goal/baseline"*';

-- At the default of 10, a large deletion rewrites the index again for each tenth of it that goes.
INSERT INTO search (search, rank) VALUES ('deletemerge', 50);
