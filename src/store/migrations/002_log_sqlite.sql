-- As for messages: with no statistics SQLite would as soon walk a board's whole log as use the index of one member.
INSERT INTO sqlite_stat1 VALUES
    ('events', 'events_in_log', '100000 10000 1'),
    ('presence_changes', 'presence_changes_in_order', '1000000 100000 2 1');
ANALYZE sqlite_schema;
