-- Jobs that ran once each and differ in one literal become one job.

CREATE TABLE shapes (
  job TEXT PRIMARY KEY,
  form TEXT NOT NULL, -- a digest of its SQL without the literals
  shape_json TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX shapes_form ON shapes (form);
