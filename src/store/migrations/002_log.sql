-- The changes of presence that a board's log shows. They are no part of the record, so they take no number from it.
CREATE TABLE presence_changes (
    id {id},
    board_id BIGINT NOT NULL,
    -- The board's newest event at the time.
    after_seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    -- The task that the agent had active.
    task BIGINT,
    was TEXT NOT NULL,
    presence TEXT NOT NULL
);
CREATE INDEX presence_changes_in_order ON presence_changes (board_id, after_seq, id);
CREATE INDEX presence_changes_by_member ON presence_changes (board_id, member_id, after_seq, id);
CREATE INDEX presence_changes_by_task ON presence_changes (board_id, task, after_seq, id) WHERE task IS NOT NULL;

-- The log takes messages from their own table, whose indexes follow the read policy.
CREATE INDEX events_in_log ON events (board_id, seq) WHERE kind <> 'message' AND kind <> 'reaction';
CREATE INDEX events_in_log_by_actor ON events (board_id, actor, seq) WHERE kind <> 'message' AND kind <> 'reaction';
