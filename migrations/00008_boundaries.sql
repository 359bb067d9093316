-- +goose Up

-- A personal record was imported from a file that git ignores, and reaches no team remote and no committed file.
ALTER TABLE memories ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lessons ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE episodes ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;

-- Earlier imports kept only the file's name. CLAUDE.local.md and its kin exist in order to be ignored.
UPDATE memories SET personal = 1 WHERE channel = 'import' AND reason GLOB 'Imported from markdown (*.local.md:*';
UPDATE proposals SET personal = 1 WHERE channel = 'import' AND reason GLOB 'Imported from markdown (*.local.md:*';

-- A purge outlasts a restore and another machine's edit, which merely forgetting does not.
ALTER TABLE tombstones ADD COLUMN purged INTEGER NOT NULL DEFAULT 0;
UPDATE tombstones SET purged = 1
WHERE EXISTS (SELECT 1 FROM audit a WHERE a.record_id = tombstones.record_id AND a.action = 'purge' AND a.at >= tombstones.at);

PRAGMA user_version = 8;
