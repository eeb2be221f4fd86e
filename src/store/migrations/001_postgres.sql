-- The search index: a row for each term of each message.
CREATE TABLE search (term TEXT COLLATE "C" NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (term, id));

-- What each recent commit changed, for the replicas' streams. It is unlogged, since a crash of PostgreSQL ends every
-- stream anyway.
CREATE UNLOGGED TABLE changes (
    id BIGINT GENERATED ALWAYS AS IDENTITY,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    news TEXT NOT NULL
);
CREATE INDEX changes_by_xid ON changes (xid);
CREATE INDEX changes_by_age ON changes (at);

INSERT INTO settings VALUES ('epoch', replace(gen_random_uuid()::text, '-', ''));

-- The format's number, which SQLite keeps in its file's header.
CREATE TABLE aboard_format (format BIGINT PRIMARY KEY);
INSERT INTO aboard_format VALUES (0);
