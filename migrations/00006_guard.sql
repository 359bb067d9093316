-- +goose Up

-- What the guard said to an agent's tool, and what a person then allowed.
CREATE TABLE guard_requests (
    pk            INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE CHECK (id <> ''),
    at            INTEGER NOT NULL,
    host          TEXT NOT NULL,
    folder        TEXT NOT NULL,
    -- The command or the files, without secrets. digest identifies the exact call.
    action        TEXT NOT NULL,
    digest        TEXT NOT NULL,
    level         TEXT NOT NULL CHECK (level IN ('warn', 'ask', 'deny')),
    findings      TEXT NOT NULL CHECK (json_valid(findings)),
    allowed_until INTEGER NOT NULL DEFAULT 0,
    used_at       INTEGER NOT NULL DEFAULT 0,
    used_by       TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX guard_requests_by_digest ON guard_requests (digest);

PRAGMA user_version = 6;
