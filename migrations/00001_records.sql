-- +goose Up

-- Times are milliseconds since the Unix epoch, 0 when unknown. Lists are JSON arrays.
-- `carried` holds what an imported record's file had beyond these columns.
-- Types, levels, scopes and statuses have no CHECK where the npm tool let any value through.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE projects (
    pk          INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE CHECK (id <> ''),
    name        TEXT NOT NULL,
    root        TEXT NOT NULL,
    remote      TEXT NOT NULL,
    root_commit TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    updated_at  INTEGER NOT NULL,
    carried     TEXT NOT NULL
) STRICT;

-- Ids that a project had before `set-id` or `merge`.
CREATE TABLE project_aliases (
    alias      TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON UPDATE CASCADE ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Where a project is on this disk: a git common directory, or a plain folder.
CREATE TABLE checkouts (
    path       TEXT PRIMARY KEY,
    root       TEXT NOT NULL,
    stamp      TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects (id) ON UPDATE CASCADE ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE memories (
    pk             INTEGER PRIMARY KEY,
    id             TEXT NOT NULL UNIQUE CHECK (id <> ''),
    project_id     TEXT REFERENCES projects (id) ON UPDATE CASCADE,
    type           TEXT NOT NULL,
    scope          TEXT NOT NULL,
    level          TEXT NOT NULL,
    status         TEXT NOT NULL,
    bucket         TEXT NOT NULL,
    text_key       TEXT NOT NULL,
    supersedes     TEXT NOT NULL,
    superseded_by  TEXT NOT NULL,
    created_at     INTEGER NOT NULL,
    updated_at     INTEGER NOT NULL,
    approved_at    INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    targets        TEXT NOT NULL CHECK (json_valid(targets)),
    tags           TEXT NOT NULL CHECK (json_valid(tags)),
    files          TEXT NOT NULL CHECK (json_valid(files)),
    created_by     TEXT NOT NULL,
    proposed_by    TEXT NOT NULL,
    folder         TEXT NOT NULL,
    channel        TEXT NOT NULL,
    agent_identity TEXT NOT NULL CHECK (json_valid(agent_identity)),
    enforcement    TEXT NOT NULL CHECK (json_valid(enforcement)),
    reason         TEXT NOT NULL,
    text           TEXT NOT NULL,
    carried        TEXT NOT NULL
) STRICT;
CREATE INDEX memories_by_text ON memories (text_key);
CREATE INDEX memories_by_project ON memories (project_id);
CREATE INDEX memories_by_level ON memories (level, status);

CREATE TABLE proposals (
    pk              INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE CHECK (id <> ''),
    project_id      TEXT REFERENCES projects (id) ON UPDATE CASCADE,
    type            TEXT NOT NULL,
    scope           TEXT NOT NULL,
    level           TEXT NOT NULL,
    status          TEXT NOT NULL CHECK (status IN ('pending', 'approved', 'rejected')),
    text_key        TEXT NOT NULL,
    supersedes      TEXT NOT NULL,
    lesson_id       TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    decided_at      INTEGER NOT NULL,
    version         INTEGER NOT NULL,
    targets         TEXT NOT NULL CHECK (json_valid(targets)),
    tags            TEXT NOT NULL CHECK (json_valid(tags)),
    files           TEXT NOT NULL CHECK (json_valid(files)),
    created_by      TEXT NOT NULL,
    proposed_by     TEXT NOT NULL,
    folder          TEXT NOT NULL,
    channel         TEXT NOT NULL,
    agent_identity  TEXT NOT NULL CHECK (json_valid(agent_identity)),
    decision_reason TEXT NOT NULL,
    reason          TEXT NOT NULL,
    text            TEXT NOT NULL,
    carried         TEXT NOT NULL
) STRICT;
CREATE INDEX proposals_by_text ON proposals (text_key);
CREATE INDEX proposals_by_status ON proposals (status);

CREATE TABLE lessons (
    pk              INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE CHECK (id <> ''),
    project_id      TEXT REFERENCES projects (id) ON UPDATE CASCADE,
    project_name    TEXT NOT NULL,
    status          TEXT NOT NULL,
    scope           TEXT NOT NULL,
    agent           TEXT NOT NULL,
    failure_type    TEXT NOT NULL,
    signature       TEXT NOT NULL,
    fingerprint     TEXT NOT NULL,
    occurrences     INTEGER NOT NULL,
    first_seen_at   INTEGER NOT NULL,
    last_seen_at    INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    proposed_at     INTEGER NOT NULL,
    proposed_type   TEXT NOT NULL,
    version         INTEGER NOT NULL,
    exit_code       INTEGER,
    folder          TEXT NOT NULL,
    command         TEXT NOT NULL,
    tags            TEXT NOT NULL CHECK (json_valid(tags)),
    targets         TEXT NOT NULL CHECK (json_valid(targets)),
    promote_to      TEXT NOT NULL CHECK (json_valid(promote_to)),
    files           TEXT NOT NULL CHECK (json_valid(files)),
    files_touched   TEXT NOT NULL CHECK (json_valid(files_touched)),
    error_signature TEXT NOT NULL,
    symptoms        TEXT NOT NULL CHECK (json_valid(symptoms)),
    root_cause      TEXT NOT NULL,
    fix_recipe      TEXT NOT NULL CHECK (json_valid(fix_recipe)),
    prevention_rule TEXT NOT NULL,
    output          TEXT NOT NULL,
    carried         TEXT NOT NULL
) STRICT;
CREATE INDEX lessons_by_signature ON lessons (signature);
CREATE INDEX lessons_by_project ON lessons (project_id);
CREATE INDEX lessons_by_error ON lessons (error_signature COLLATE NOCASE);

CREATE TABLE episodes (
    pk              INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE CHECK (id <> ''),
    project_id      TEXT REFERENCES projects (id) ON UPDATE CASCADE,
    project_name    TEXT NOT NULL,
    agent           TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    version         INTEGER NOT NULL,
    source_path     TEXT NOT NULL,
    source_hash     TEXT NOT NULL,
    source_mtime_ms REAL,
    message_count   INTEGER,
    tags            TEXT NOT NULL CHECK (json_valid(tags)),
    files           TEXT NOT NULL CHECK (json_valid(files)),
    title           TEXT NOT NULL,
    summary         TEXT NOT NULL,
    carried         TEXT NOT NULL
) STRICT;
CREATE INDEX episodes_by_project ON episodes (project_id);
CREATE INDEX episodes_by_date ON episodes (created_at);

-- An episode's text is its parts in order. A search reads only the parts that match.
CREATE TABLE episode_parts (
    episode INTEGER NOT NULL REFERENCES episodes (pk) ON DELETE CASCADE,
    part    INTEGER NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (episode, part)
) STRICT;

CREATE TABLE sessions (
    pk              INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE CHECK (id <> ''),
    project_id      TEXT NOT NULL,
    folder          TEXT NOT NULL,
    agent_id        TEXT NOT NULL,
    agent_role      TEXT NOT NULL,
    trust_level     TEXT NOT NULL,
    status          TEXT NOT NULL,
    started_at      INTEGER NOT NULL,
    ended_at        INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    observations    INTEGER NOT NULL,
    linked_commits  TEXT NOT NULL CHECK (json_valid(linked_commits)),
    linked_failures TEXT NOT NULL CHECK (json_valid(linked_failures)),
    linked_episodes TEXT NOT NULL CHECK (json_valid(linked_episodes)),
    summary         TEXT NOT NULL,
    created_by      TEXT NOT NULL,
    agent_identity  TEXT NOT NULL CHECK (json_valid(agent_identity)),
    carried         TEXT NOT NULL
) STRICT;

-- session_id is no foreign key: an imported observation can outlive its session's file.
CREATE TABLE observations (
    pk         INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE CHECK (id <> ''),
    session_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    at         INTEGER NOT NULL,
    agent_id   TEXT NOT NULL,
    type       TEXT NOT NULL,
    folder     TEXT NOT NULL,
    files      TEXT NOT NULL CHECK (json_valid(files)),
    command    TEXT NOT NULL,
    exit_code  INTEGER,
    text       TEXT NOT NULL,
    metadata   TEXT NOT NULL CHECK (json_valid(metadata)),
    carried    TEXT NOT NULL
) STRICT;
CREATE INDEX observations_by_session ON observations (session_id);
CREATE INDEX observations_by_date ON observations (at);

CREATE TABLE agents (
    pk              INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE CHECK (id <> ''),
    display_name    TEXT NOT NULL,
    aliases         TEXT NOT NULL CHECK (json_valid(aliases)),
    surface         TEXT NOT NULL,
    trust_level     TEXT NOT NULL,
    allowed_actions TEXT NOT NULL CHECK (json_valid(allowed_actions)),
    built_in        INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    carried         TEXT NOT NULL
) STRICT;

CREATE TABLE skills (
    pk          INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE CHECK (id <> ''),
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    path        TEXT NOT NULL,
    triggers    TEXT NOT NULL CHECK (json_valid(triggers)),
    body        TEXT NOT NULL,
    carried     TEXT NOT NULL
) STRICT;

-- Settings that are read and written as whole JSON documents, such as the policy pack.
CREATE TABLE configs (
    pk   INTEGER PRIMARY KEY,
    id   TEXT NOT NULL UNIQUE CHECK (id <> ''),
    body TEXT NOT NULL CHECK (json_valid(body))
) STRICT;

-- The version of a record that an edit or a forget replaced.
CREATE TABLE history (
    pk        INTEGER PRIMARY KEY,
    kind      TEXT NOT NULL,
    record_id TEXT NOT NULL,
    action    TEXT NOT NULL,
    actor     TEXT NOT NULL,
    at        INTEGER NOT NULL,
    record    TEXT NOT NULL CHECK (json_valid(record)),
    carried   TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_record ON history (kind, record_id);

CREATE TABLE tombstones (
    kind      TEXT NOT NULL,
    record_id TEXT NOT NULL,
    at        INTEGER NOT NULL,
    PRIMARY KEY (kind, record_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    pk        INTEGER PRIMARY KEY,
    at        INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    record_id TEXT NOT NULL,
    detail    TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_record ON audit (record_id);

PRAGMA user_version = 1;
