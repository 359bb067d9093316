-- +goose Up

-- Everything here is derived from the records, in the transaction that changes them.

-- One searchable text: a memory, proposal or lesson, or one part of an episode.
-- Changed text gets a new seq, so an index entry never describes other text than its row.
CREATE TABLE documents (
    seq    INTEGER PRIMARY KEY AUTOINCREMENT,
    kind   TEXT NOT NULL,
    record INTEGER NOT NULL,
    part   INTEGER NOT NULL,
    length INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    UNIQUE (kind, record, part)
) STRICT;

CREATE TABLE document_totals (
    kind      TEXT PRIMARY KEY,
    documents INTEGER NOT NULL,
    length    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- One row for each transaction that changed documents. A Bleve generation names the mark
-- it was built at; the random stamp tells it from the same number in a restored store.
CREATE TABLE marks (
    mark     INTEGER PRIMARY KEY AUTOINCREMENT,
    stamp    INTEGER NOT NULL,
    last_seq INTEGER NOT NULL
) STRICT;

CREATE TABLE removed_documents (
    mark INTEGER NOT NULL,
    seq  INTEGER NOT NULL,
    PRIMARY KEY (mark, seq)
) STRICT, WITHOUT ROWID;

-- The files, folders and globs that records name.
CREATE TABLE record_files (
    kind    TEXT NOT NULL,
    record  INTEGER NOT NULL,
    pattern TEXT NOT NULL,
    is_glob INTEGER NOT NULL,
    PRIMARY KEY (kind, record, pattern)
) STRICT, WITHOUT ROWID;
CREATE INDEX record_files_by_pattern ON record_files (kind, is_glob, pattern);

-- The rowid is documents.seq. The text is analysed already, so FTS5 only splits at spaces.
CREATE VIRTUAL TABLE memory_fts USING fts5 (terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'");
CREATE VIRTUAL TABLE proposal_fts USING fts5 (terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'");
CREATE VIRTUAL TABLE lesson_fts USING fts5 (terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'");
CREATE VIRTUAL TABLE episode_fts USING fts5 (terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'");
-- A bulk load then writes a few large segments, instead of many that must be merged.
INSERT INTO memory_fts (memory_fts, rank) VALUES ('hashsize', 16777216);
INSERT INTO proposal_fts (proposal_fts, rank) VALUES ('hashsize', 16777216);
INSERT INTO lesson_fts (lesson_fts, rank) VALUES ('hashsize', 16777216);
INSERT INTO episode_fts (episode_fts, rank) VALUES ('hashsize', 16777216);
CREATE VIRTUAL TABLE memory_terms USING fts5vocab (memory_fts, instance);
CREATE VIRTUAL TABLE proposal_terms USING fts5vocab (proposal_fts, instance);
CREATE VIRTUAL TABLE lesson_terms USING fts5vocab (lesson_fts, instance);
CREATE VIRTUAL TABLE episode_terms USING fts5vocab (episode_fts, instance);

-- Words that a query also stands for.
CREATE TABLE synonyms (
    word    TEXT NOT NULL,
    meaning TEXT NOT NULL,
    PRIMARY KEY (word, meaning)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 2;
