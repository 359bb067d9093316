-- +goose Up

-- An encounter is one session's meeting with one mistake. Lessons are made from these, and they stay on this machine.
CREATE TABLE encounters (
    session_id TEXT NOT NULL,
    mistake    TEXT NOT NULL,
    lesson_id  TEXT NOT NULL,
    folder     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    times      INTEGER NOT NULL,
    -- It made its lesson, which therefore holds nothing older.
    founded    INTEGER NOT NULL,
    is_over    INTEGER NOT NULL,
    recovery   TEXT NOT NULL CHECK (json_valid(recovery)),
    futile     TEXT NOT NULL CHECK (json_valid(futile)),
    PRIMARY KEY (session_id, mistake)
) STRICT;
CREATE INDEX encounters_by_mistake ON encounters (mistake);
CREATE INDEX encounters_by_lesson ON encounters (lesson_id, at);

-- What hooks have told each session. It names records, and holds none of their text.
CREATE TABLE tellings (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    moment     TEXT NOT NULL,
    about      TEXT NOT NULL,
    records    TEXT NOT NULL CHECK (json_valid(records)),
    tokens     INTEGER NOT NULL
) STRICT;
CREATE INDEX tellings_by_session ON tellings (session_id, at);

-- A transcript that changes gets a new row, and so is learnt from again.
ALTER TABLE transcripts ADD COLUMN learnt INTEGER NOT NULL DEFAULT 0;

-- Lessons are no longer looked up by their command, but by whether several sessions share their remedy.
DROP INDEX fixed_lessons_by_command;
CREATE INDEX proven_lessons ON lessons (project_id) WHERE repair <> 'null' AND json_extract(repair, '$.worked') >= 2;

PRAGMA user_version = 9;
