
-- A revoked device keeps its row, so that it has its sessions again if it is enrolled under the same name.
CREATE TABLE devices (
    id {id},
    person_id BIGINT NOT NULL REFERENCES people (id),
    name TEXT NOT NULL,
    credential_id BIGINT NOT NULL UNIQUE REFERENCES credentials (id),
    enrolled_at BIGINT NOT NULL,
    reported_at BIGINT,
    offer TEXT NOT NULL,
    allowance TEXT NOT NULL,
    UNIQUE (person_id, name)
);

CREATE TABLE rules (
    board_id BIGINT NOT NULL REFERENCES boards (id),
    device_id BIGINT NOT NULL REFERENCES devices (id),
    harness TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (board_id, device_id)
) {clustered};
CREATE INDEX rules_by_device ON rules (device_id);

-- Rows are never deleted, since grants and tasks name them.
CREATE TABLE sessions (
    id {id},
    person_id BIGINT NOT NULL REFERENCES people (id),
    device_id BIGINT REFERENCES devices (id),
    harness TEXT NOT NULL,
    native_id TEXT NOT NULL,
    host TEXT NOT NULL,
    folder TEXT NOT NULL,
    remote TEXT,
    label TEXT,
    branch TEXT,
    started_at BIGINT,
    active_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    state_source TEXT,
    state_at BIGINT NOT NULL,
    listing TEXT NOT NULL,
    gone BIGINT NOT NULL,
    generations BIGINT NOT NULL
);
CREATE INDEX sessions_by_native_id ON sessions (person_id, harness, native_id);
CREATE INDEX sessions_by_activity ON sessions (person_id, active_at, id);
CREATE INDEX sessions_by_device ON sessions (device_id, gone);

CREATE TABLE task_sessions (
    board_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    session_id BIGINT NOT NULL REFERENCES sessions (id),
    PRIMARY KEY (board_id, number, session_id)
) {clustered};
CREATE INDEX task_sessions_by_session ON task_sessions (session_id);

-- History is kept apart from the record, so that it can be deleted.
CREATE TABLE generations (
    session_id BIGINT NOT NULL REFERENCES sessions (id),
    number BIGINT NOT NULL,
    mark TEXT NOT NULL UNIQUE,
    -- The device that has yet to send it.
    awaited_from BIGINT,
    reading TEXT NOT NULL,
    digest TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    about TEXT NOT NULL,
    PRIMARY KEY (session_id, number)
);
CREATE INDEX generations_awaited ON generations (awaited_from) WHERE awaited_from IS NOT NULL;

CREATE TABLE history (
    session_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (session_id, generation, position)
);

-- `request` never changes. The columns after `course` repeat what it says, so that each list has an index.
CREATE TABLE dispatches (
    id {id},
    board_id BIGINT NOT NULL REFERENCES boards (id),
    device_id BIGINT NOT NULL REFERENCES devices (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    asker_id BIGINT NOT NULL REFERENCES members (id),
    key TEXT,
    task BIGINT,
    -- The agent that was made for it.
    child_id BIGINT REFERENCES members (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    request TEXT NOT NULL,
    course TEXT NOT NULL,
    session_id BIGINT REFERENCES sessions (id),
    open BIGINT NOT NULL,
    unclaimed BIGINT NOT NULL,
    flagged BIGINT NOT NULL,
    counted BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX dispatches_by_key ON dispatches (asker_id, key) WHERE key IS NOT NULL;
CREATE INDEX dispatches_by_person ON dispatches (person_id, id);
CREATE INDEX dispatches_by_asker ON dispatches (asker_id, id);
CREATE INDEX dispatches_by_task ON dispatches (board_id, task, id) WHERE task IS NOT NULL;
CREATE INDEX dispatches_by_child ON dispatches (child_id) WHERE child_id IS NOT NULL;
CREATE INDEX dispatches_by_session ON dispatches (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX dispatches_open_on_device ON dispatches (device_id, id) WHERE open = 1;
CREATE INDEX dispatches_open_on_board ON dispatches (board_id, id) WHERE open = 1;
CREATE INDEX dispatches_unclaimed ON dispatches (expires_at) WHERE unclaimed = 1;
CREATE INDEX dispatches_flagged ON dispatches (person_id, id) WHERE flagged = 1;
CREATE INDEX dispatches_counted ON dispatches (device_id, changed_at) WHERE counted = 1;
