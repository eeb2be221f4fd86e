-- The key that a key or an invite was made with. It is not known for those of format 1.
ALTER TABLE credentials ADD COLUMN made_with BIGINT;
CREATE INDEX credentials_by_maker ON credentials (made_with) WHERE made_with IS NOT NULL;
ALTER TABLE links ADD COLUMN made_with BIGINT;

-- The session that last took an agent's seat. Unlike `session`, it stays when that session leaves.
ALTER TABLE members ADD COLUMN last_session TEXT;
UPDATE members SET last_session = session;

-- The member who caused an event. The record has only a name, and a name can be used again.
ALTER TABLE events ADD COLUMN actor_id BIGINT;
UPDATE events SET actor_id = (
    SELECT MIN(m.id) FROM members m WHERE m.board_id = events.board_id AND m.name = events.actor HAVING COUNT(*) = 1)
WHERE task IS NOT NULL;

-- The first two are JSON arrays.
ALTER TABLE tasks ADD COLUMN editors TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN worker_sessions TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN reports BIGINT NOT NULL DEFAULT 0;

-- Format 1 kept an approval when others added to the task. Each one that may be such is void.
UPDATE tasks SET approvals = '[]'
WHERE live = 1 AND approvals <> '[]' AND EXISTS (
    SELECT 1 FROM events e
    WHERE e.board_id = tasks.board_id AND e.task = tasks.number
      AND tasks.approvals NOT LIKE '%"' || e.actor || '"%'
      AND e.payload NOT LIKE '%"action":"new"%'
      AND e.payload NOT LIKE '%"action":"approve"%');

-- Why a rule last passed a task over, as JSON.
ALTER TABLE rules ADD COLUMN refusal TEXT;

-- A message is served under the handle that its author's person had when it was posted.
CREATE TABLE former_handles (
    board_id BIGINT NOT NULL,
    person_id BIGINT NOT NULL,
    -- The board's last event before the rename.
    until_seq BIGINT NOT NULL,
    handle TEXT NOT NULL,
    PRIMARY KEY (board_id, person_id, until_seq)
) {clustered};
