-- +goose Up

-- What the hooks saw of a failure's end: see db.Repair.
ALTER TABLE lessons ADD COLUMN repair TEXT NOT NULL DEFAULT 'null' CHECK (json_valid(repair));
ALTER TABLE lessons ADD COLUMN passed_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lessons ADD COLUMN flaky_passes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lessons ADD COLUMN answered INTEGER NOT NULL DEFAULT 0;

-- A hook asks this before every command.
CREATE INDEX fixed_lessons_by_command ON lessons (command) WHERE fix_recipe <> '[]';
CREATE INDEX sessions_by_project ON sessions (project_id, updated_at);

PRAGMA user_version = 4;
