
-- `live`, `ready`, `assigned` and `linked` repeat what other columns say, so that each list has an index of its own.
CREATE TABLE tasks (
    board_id BIGINT NOT NULL REFERENCES boards (id),
    number BIGINT NOT NULL,
    creator_id BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    owner_id BIGINT,
    assigner_id BIGINT,
    updated_at BIGINT NOT NULL,
    heard_at BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    rounds BIGINT NOT NULL,
    handoff BIGINT,
    offered BIGINT NOT NULL,
    title TEXT NOT NULL,
    goal TEXT NOT NULL,
    report TEXT,
    -- These eight are JSON arrays.
    acceptance TEXT NOT NULL,
    needs TEXT NOT NULL,
    blocked_by TEXT NOT NULL,
    assignees TEXT NOT NULL,
    workers TEXT NOT NULL,
    links TEXT NOT NULL,
    sessions TEXT NOT NULL,
    approvals TEXT NOT NULL,
    live BIGINT NOT NULL,
    ready BIGINT NOT NULL,
    assigned BIGINT NOT NULL,
    linked BIGINT NOT NULL,
    PRIMARY KEY (board_id, number)
);
CREATE INDEX tasks_by_state ON tasks (board_id, state, number);
CREATE INDEX tasks_live ON tasks (board_id, number) WHERE live = 1;
CREATE INDEX tasks_ready ON tasks (board_id, number) WHERE ready = 1;
CREATE INDEX tasks_free ON tasks (board_id, number) WHERE ready = 1 AND assigned = 0;
CREATE INDEX tasks_assigned ON tasks (board_id, number) WHERE ready = 1 AND assigned = 1;
CREATE INDEX tasks_linked ON tasks (board_id, number) WHERE linked = 1;

-- The way back from a task to the unfinished ones that need it.
CREATE TABLE task_needs (
    board_id BIGINT NOT NULL,
    needed BIGINT NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (board_id, needed, number)
) {clustered};
CREATE INDEX task_needs_by_task ON task_needs (board_id, number);

-- A task's owner and assignees.
CREATE TABLE task_hands (
    board_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    live BIGINT NOT NULL,
    PRIMARY KEY (board_id, number, member_id)
) {clustered};
CREATE INDEX task_hands_by_member ON task_hands (member_id, number);
CREATE INDEX task_hands_live ON task_hands (member_id, number) WHERE live = 1;

-- What a handoff says is in its event.
CREATE TABLE handoffs (
    board_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    version BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    taken_by TEXT,
    PRIMARY KEY (board_id, number, version)
) {clustered};

CREATE TABLE grants (
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    member_id BIGINT NOT NULL REFERENCES members (id),
    scopes TEXT NOT NULL,
    tasks TEXT NOT NULL,
    sessions TEXT NOT NULL,
    expires_at BIGINT,
    confirmed BIGINT NOT NULL,
    PRIMARY KEY (board_id, seq)
) {clustered};

CREATE TABLE locks (
    board_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    member_id BIGINT NOT NULL REFERENCES members (id),
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (board_id, name)
) {clustered};
