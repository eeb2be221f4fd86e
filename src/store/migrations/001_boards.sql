-- Times are milliseconds since the epoch, and booleans are 0 or 1.
-- Each driver fills in {id} and {clustered}, and adds its own full-text index.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE people (
    id {id},
    handle TEXT NOT NULL,
    role TEXT NOT NULL,
    midturn TEXT NOT NULL DEFAULT 'my-agents',
    others TEXT NOT NULL DEFAULT 'wake',
    removed BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX people_by_handle ON people (handle) WHERE removed = 0;

CREATE TABLE boards (
    id {id},
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    archived BIGINT NOT NULL DEFAULT 0,
    paused BIGINT NOT NULL DEFAULT 0,
    private BIGINT NOT NULL,
    policy TEXT NOT NULL DEFAULT 'starter',
    brake_burst BIGINT NOT NULL,
    brake_total BIGINT NOT NULL,
    proceed_at TEXT NOT NULL DEFAULT 'accepted',
    stale_seconds BIGINT NOT NULL DEFAULT 3600,
    head BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL,
    active_at BIGINT NOT NULL,
    charter TEXT NOT NULL
);
CREATE INDEX boards_open ON boards (private) WHERE private = 0;

CREATE TABLE roles (
    board_id BIGINT NOT NULL REFERENCES boards (id),
    position BIGINT NOT NULL,
    name TEXT NOT NULL,
    duty TEXT NOT NULL,
    reserved BIGINT NOT NULL,
    may_broadcast BIGINT NOT NULL,
    may_be_urgent BIGINT NOT NULL,
    PRIMARY KEY (board_id, position)
) {clustered};

-- A person or an agent on one board. Removed members stay, because their messages name them.
CREATE TABLE members (
    id {id},
    board_id BIGINT NOT NULL REFERENCES boards (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    role TEXT,
    harness TEXT,
    owns_board BIGINT NOT NULL DEFAULT 0,
    removed BIGINT NOT NULL DEFAULT 0,
    mode TEXT NOT NULL DEFAULT 'focused',
    midturn TEXT,
    session TEXT,
    generation BIGINT NOT NULL DEFAULT 0,
    presence TEXT NOT NULL DEFAULT 'no_session',
    presence_at BIGINT NOT NULL,
    alive_until BIGINT NOT NULL DEFAULT 0,
    wakes BIGINT NOT NULL DEFAULT 0,
    minute_began BIGINT NOT NULL DEFAULT 0,
    minute_posts BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX members_by_name ON members (board_id, name) WHERE removed = 0;
CREATE INDEX members_by_board ON members (board_id);
CREATE UNIQUE INDEX members_by_person ON members (person_id, board_id) WHERE kind = 'person' AND removed = 0;
CREATE INDEX members_by_session ON members (session) WHERE session IS NOT NULL;
CREATE INDEX members_present ON members (alive_until) WHERE alive_until > 0;

-- With a name, a person's key. With member_id, an agent's token. With neither, a device's credential, or a
-- browser's link or session. Those last no longer than the key that made them.
CREATE TABLE credentials (
    id {id},
    hash TEXT NOT NULL UNIQUE,
    person_id BIGINT NOT NULL REFERENCES people (id),
    member_id BIGINT REFERENCES members (id),
    parent_id BIGINT REFERENCES credentials (id),
    name TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX keys_by_name ON credentials (person_id, name) WHERE name IS NOT NULL AND revoked = 0;
CREATE INDEX credentials_by_parent ON credentials (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX credentials_expiring ON credentials (expires_at) WHERE expires_at IS NOT NULL AND revoked = 0;
CREATE INDEX credentials_by_person ON credentials (person_id);
CREATE INDEX credentials_by_member ON credentials (member_id) WHERE member_id IS NOT NULL;

-- A code is no secret by itself: it works only together with its maker's key.
CREATE TABLE join_codes (
    person_id BIGINT NOT NULL REFERENCES people (id),
    code TEXT NOT NULL,
    board_id BIGINT NOT NULL REFERENCES boards (id),
    role TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (person_id, code)
) {clustered};
CREATE INDEX join_codes_by_age ON join_codes (expires_at);

-- An invite for a person. It works once.
CREATE TABLE links (
    hash TEXT PRIMARY KEY,
    maker_id BIGINT NOT NULL REFERENCES people (id),
    board_id BIGINT REFERENCES boards (id),
    expires_at BIGINT NOT NULL,
    used_by BIGINT REFERENCES people (id)
);
CREATE INDEX links_by_age ON links (expires_at);

CREATE TABLE events (
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    digest TEXT NOT NULL,
    prev TEXT NOT NULL,
    hash TEXT NOT NULL,
    task BIGINT,
    salt TEXT,
    payload TEXT,
    PRIMARY KEY (board_id, seq)
);
CREATE INDEX events_by_task ON events (board_id, task, seq) WHERE task IS NOT NULL;

CREATE TABLE messages (
    id {id},
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    sender_id BIGINT NOT NULL,
    reply_to BIGINT,
    thread BIGINT,
    replies BIGINT NOT NULL DEFAULT 0,
    urgent BIGINT NOT NULL,
    expects_reply BIGINT NOT NULL,
    to_all BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    task BIGINT,
    choice BIGINT,
    targets TEXT NOT NULL,
    options TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE UNIQUE INDEX messages_in_order ON messages (board_id, seq);
CREATE INDEX messages_by_sender ON messages (sender_id, seq);
CREATE INDEX messages_to_all ON messages (board_id, seq) WHERE to_all = 1;
CREATE INDEX messages_by_parent ON messages (board_id, reply_to, seq) WHERE reply_to IS NOT NULL;
CREATE INDEX messages_by_thread ON messages (board_id, thread, seq) WHERE thread IS NOT NULL;
CREATE INDEX messages_by_task ON messages (board_id, task, seq) WHERE task IS NOT NULL;
CREATE INDEX messages_choosing ON messages (board_id, reply_to, seq) WHERE choice IS NOT NULL;
CREATE INDEX messages_with_replies ON messages (board_id, seq) WHERE replies > 0;

CREATE TABLE reactions (
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    emoji TEXT NOT NULL,
    member_id BIGINT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (board_id, seq, emoji, member_id)
) {clustered};

-- One message, or with `notice` a word from aboard about that number, in one member's inbox.
CREATE TABLE deliveries (
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    weight TEXT NOT NULL,
    -- 0 by way of all, 1 by role, mention or reply, 2 by name.
    addressed BIGINT NOT NULL,
    owes BIGINT NOT NULL,
    held_until BIGINT NOT NULL,
    holder TEXT,
    lease_until BIGINT NOT NULL DEFAULT 0,
    handed_at BIGINT,
    redelivered BIGINT NOT NULL DEFAULT 0,
    received_at BIGINT,
    answered_at BIGINT,
    notice TEXT,
    task BIGINT,
    -- A notice that must wake nobody, whatever the mode.
    quiet BIGINT NOT NULL,
    PRIMARY KEY (board_id, seq, member_id)
) {clustered};
CREATE INDEX deliveries_unread ON deliveries (member_id, weight, seq) WHERE received_at IS NULL;
CREATE INDEX deliveries_addressed ON deliveries (member_id, seq) WHERE addressed > 0;
CREATE INDEX deliveries_leased ON deliveries (member_id) WHERE lease_until > 0;
CREATE INDEX deliveries_held ON deliveries (member_id, held_until) WHERE held_until > 0;
-- owes: 1 while a question is open, 2 once the agent has gone idle or away on it.
CREATE INDEX deliveries_owed ON deliveries (member_id, owes, seq) WHERE owes > 0;

CREATE TABLE bookmarks (
    person_id BIGINT NOT NULL,
    board_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (person_id, board_id)
) {clustered};

CREATE TABLE brakes (
    from_id BIGINT NOT NULL,
    to_id BIGINT NOT NULL,
    board_id BIGINT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (from_id, to_id)
) {clustered};
CREATE INDEX brakes_by_board ON brakes (board_id);

CREATE TABLE replies (
    credential_id BIGINT NOT NULL,
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    at BIGINT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (credential_id, key)
);
CREATE INDEX replies_by_age ON replies (at);
