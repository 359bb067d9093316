-- +goose Up

-- A purge outlasts a restore and another machine's edit, which merely forgetting does not.
ALTER TABLE tombstones ADD COLUMN purged INTEGER NOT NULL DEFAULT 0;
UPDATE tombstones SET purged = 1
WHERE EXISTS (SELECT 1 FROM audit a WHERE a.record_id = tombstones.record_id AND a.action = 'purge' AND a.at >= tombstones.at);

PRAGMA user_version = 8;
