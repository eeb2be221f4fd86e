-- The search index. The terms are ours, so the tokeniser only splits at spaces. With `secure-delete` a removed term
-- leaves the index at once; `contentless_delete` would only hide it until some later merge.
CREATE VIRTUAL TABLE search USING fts5(terms, content = '', detail = none, tokenize = ascii);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- With no statistics SQLite takes a board for ten rows, and would as soon walk all of them as use a narrower index.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('messages', 'messages_in_order', '1000000 100000 1'),
    ('events', 'sqlite_autoindex_events_1', '1000000 100000 1'),
    ('task_needs', 'task_needs', '1000000 100000 10 1'),
    ('tasks', 'tasks_by_state', '1000000 100000 20000 1'),
    ('tasks', 'sqlite_autoindex_tasks_1', '1000000 100000 1');
ANALYZE sqlite_schema;

INSERT INTO settings VALUES ('epoch', lower(hex(randomblob(16))));
