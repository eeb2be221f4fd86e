-- From 0, the most urgent, to 3.
ALTER TABLE tasks ADD COLUMN priority BIGINT NOT NULL DEFAULT 2;
CREATE INDEX tasks_free_by_priority ON tasks (board_id, priority, number) WHERE ready = 1 AND assigned = 0;

-- These three are JSON. `merge_asker` repeats a part of the last, so that a person's requests have an index.
ALTER TABLE tasks ADD COLUMN code TEXT NOT NULL DEFAULT 'null';
ALTER TABLE tasks ADD COLUMN merged TEXT NOT NULL DEFAULT 'null';
ALTER TABLE tasks ADD COLUMN merge_request TEXT NOT NULL DEFAULT 'null';
ALTER TABLE tasks ADD COLUMN merge_asker BIGINT;
CREATE INDEX tasks_to_merge ON tasks (merge_asker) WHERE merge_asker IS NOT NULL;

-- The diff of each task's latest report. It is kept apart from the record, so that it can be deleted.
CREATE TABLE task_diffs (
    board_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    commit_id TEXT NOT NULL,
    is_cut BIGINT NOT NULL,
    diff TEXT NOT NULL,
    PRIMARY KEY (board_id, number)
);

-- Somebody's words that go with a notice, as JSON.
ALTER TABLE deliveries ADD COLUMN quote TEXT;
-- The notice is true only for as long as its task stays as it is.
ALTER TABLE deliveries ADD COLUMN lapses BIGINT NOT NULL DEFAULT 0;
CREATE INDEX deliveries_lapsing ON deliveries (task) WHERE lapses = 1 AND received_at IS NULL;

-- The agents that wait for a lock, in the order of `id`.
CREATE TABLE lock_waiters (
    id {id},
    board_id BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (board_id, member_id, name)
);
