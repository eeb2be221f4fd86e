-- How long a task may stand still before its person is told.
ALTER TABLE boards ADD COLUMN idle_seconds BIGINT NOT NULL DEFAULT 120;

-- When a coordinator was last told that the task stands still, as JSON.
ALTER TABLE tasks ADD COLUMN stall_told TEXT;

-- What an agent's daemon last said of its session, as JSON. It is not in `members`, which each heartbeat rewrites.
CREATE TABLE session_details (
    member_id BIGINT NOT NULL PRIMARY KEY,
    person_id BIGINT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX session_details_by_person ON session_details (person_id);
