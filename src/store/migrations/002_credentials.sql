-- One of key, agent, device and browser. SQLite adds a column that is NOT NULL only if it has a default.
ALTER TABLE credentials ADD COLUMN kind TEXT NOT NULL DEFAULT 'browser';
