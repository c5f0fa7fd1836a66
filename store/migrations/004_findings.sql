-- A run can change values for single steps, and a trial says which findings it put to the test.

ALTER TABLE history_config ADD COLUMN change_json TEXT NOT NULL DEFAULT '{}';

DROP INDEX jobs_searched;
ALTER TABLE jobs DROP COLUMN searched;
-- A search that ended without findings may have missed what they show.
UPDATE jobs SET notes_json = json_remove(notes_json, '$.settled_study') WHERE notes_json ->> 'settled_study' IS NOT NULL;
