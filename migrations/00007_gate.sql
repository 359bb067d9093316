-- +goose Up

-- What the done-gate saw in each checkout. An entry's hash covers its fields and the hash of the entry before it.
CREATE TABLE evidence_log (
    pk      INTEGER PRIMARY KEY,
    root    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    actor   TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL CHECK (json_valid(detail)),
    hash    TEXT NOT NULL
) STRICT;
CREATE INDEX evidence_log_by_kind ON evidence_log (root, kind, subject);

PRAGMA user_version = 7;
