-- What plan, status and report need of every job at once, and what sync has yet to send.

ALTER TABLE jobs ADD COLUMN traits_json TEXT NOT NULL DEFAULT '{}';

-- Each job's steps as its latest untuned and tuned runs showed them. Only the report reads these.
CREATE TABLE timelines (
  job TEXT PRIMARY KEY,
  before_json TEXT,
  after_json TEXT,
  findings_json TEXT
) WITHOUT ROWID;

-- SQLite keeps each run's figures ready as one text, which outline.go names in the same words.
CREATE INDEX history_outline ON history_config (job, started, id, printf('%-2.2s%-2.2s%-2.2s %d %d %d %d %d %s', kind, status, purpose,
  best, seconds * 1000 + 0.5, wait_seconds * 1000, memory_mb, mb_seconds, iif(status = 'ok', '', replace(note, char(10), ' '))));

-- 0: to be sent; 1: on its way; 2: sent, or it came from elsewhere.
ALTER TABLE jobs ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX jobs_unsent ON jobs (sent) WHERE sent < 2;
ALTER TABLE history_config ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX history_unsent ON history_config (sent) WHERE sent < 2;
ALTER TABLE best_config ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE best_config ADD COLUMN origin TEXT; -- its name in every store
ALTER TABLE best_config ADD COLUMN refused INTEGER NOT NULL DEFAULT 0; -- it stands elsewhere, and this host does not take it
CREATE INDEX best_unsent ON best_config (sent) WHERE sent < 2;
CREATE INDEX best_refused ON best_config (id) WHERE refused;
CREATE UNIQUE INDEX best_origin ON best_config (origin) WHERE origin IS NOT NULL;

-- How far this store has read the central database's log.
CREATE TABLE central (
  id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  mark TEXT NOT NULL, -- of that entry, by which a restored database is noticed
  synced INTEGER NOT NULL DEFAULT 0 -- when a sync last read to the end
);
