-- Each view picks a few events out of a long log. Its condition repeats its index's, which SQLite requires.

CREATE INDEX events_landmarks ON events (session, seq)
WHERE body GLOB '{"type":"turn/start"*' OR body GLOB '{"type":"checkpoint/*'
    OR body GLOB '{"type":"rewind/*' OR body GLOB '{"type":"session/fork"*';

CREATE VIEW landmarks AS SELECT session, seq, time, body FROM events INDEXED BY events_landmarks
WHERE body GLOB '{"type":"turn/start"*' OR body GLOB '{"type":"checkpoint/*'
    OR body GLOB '{"type":"rewind/*' OR body GLOB '{"type":"session/fork"*';

CREATE INDEX events_compactions ON events (session, seq) WHERE body GLOB '{"type":"compaction/end"*';

CREATE VIEW compactions AS SELECT session, seq, time, body FROM events INDEXED BY events_compactions
WHERE body GLOB '{"type":"compaction/end"*';

CREATE INDEX events_seen_files ON events (session, body ->> '$.data.file.path', seq)
WHERE body GLOB '{"type":"tool/result"*,"file":{*' AND json_valid(body);

CREATE VIEW seen_files AS
SELECT session, seq, body ->> '$.data.file.path' AS path, body ->> '$.data.file.hash' AS hash
FROM events INDEXED BY events_seen_files
WHERE body GLOB '{"type":"tool/result"*,"file":{*' AND json_valid(body);

-- Deleting a session looks at nothing but its own rows.

CREATE INDEX sessions_parent ON sessions (parent) WHERE parent IS NOT NULL;

CREATE INDEX blob_uses_blob ON blob_uses (blob);

CREATE TRIGGER last_use_of_blob AFTER DELETE ON blob_uses
WHEN NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob = old.blob)
BEGIN
    DELETE FROM blobs WHERE id = old.blob;
END;
