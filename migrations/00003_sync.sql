-- +goose Up

-- A folder or file that records were imported from or exported to.
CREATE TABLE sources (
    pk   INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE
) STRICT;

-- Each version of a record that a source has held. file_id is the record's id there;
-- record_id is its id here, or '' when that is the same.
CREATE TABLE synced (
    kind      TEXT NOT NULL,
    file_id   TEXT NOT NULL,
    source    INTEGER NOT NULL REFERENCES sources (pk),
    file_hash INTEGER NOT NULL,
    record_id TEXT NOT NULL,
    digest    INTEGER NOT NULL,
    imported  INTEGER NOT NULL,
    latest    INTEGER NOT NULL,
    PRIMARY KEY (kind, file_id, source, file_hash)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 3;
