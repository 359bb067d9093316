-- +goose Up

-- The patterns that a person has made a memory block.
ALTER TABLE memories ADD COLUMN blocks TEXT NOT NULL DEFAULT '[]' CHECK (json_valid(blocks));

-- What approved memories forbid, by the word that a hook looks up. It is derived from their texts and their blocks.
CREATE TABLE bans (
    word    TEXT NOT NULL,
    pattern TEXT NOT NULL,
    blocks  INTEGER NOT NULL,
    memory  INTEGER NOT NULL,
    PRIMARY KEY (word, pattern, blocks, memory)
) STRICT, WITHOUT ROWID;
CREATE INDEX bans_by_memory ON bans (memory);

PRAGMA user_version = 10;
