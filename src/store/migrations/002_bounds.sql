-- About when an agent last changed anything. Format 1 shows only when it last posted.
ALTER TABLE members ADD COLUMN used_at BIGINT NOT NULL DEFAULT 0;
UPDATE members SET used_at = COALESCE(
    (SELECT m.at FROM messages m WHERE m.sender_id = members.id ORDER BY m.seq DESC LIMIT 1), 0);
-- For a retired seat, the board's last event before it was retired.
ALTER TABLE members ADD COLUMN retired_after BIGINT;
CREATE INDEX members_unretired ON members (board_id) WHERE removed = 0 AND retired_after IS NULL;

-- The size of all the payloads that have been added to the board's record.
ALTER TABLE boards ADD COLUMN record_bytes BIGINT NOT NULL DEFAULT 0;
UPDATE boards SET record_bytes = COALESCE(
    (SELECT SUM(octet_length(e.payload)) FROM events e WHERE e.board_id = boards.id), 0);

-- Whether the brake has ever come on for the pair.
ALTER TABLE brakes ADD COLUMN tripped BIGINT NOT NULL DEFAULT 0;
UPDATE brakes SET tripped = 1 WHERE state NOT LIKE '%"trips":0%';
DROP INDEX brakes_by_board;
CREATE INDEX brakes_tripped ON brakes (board_id) WHERE tripped = 1;
CREATE INDEX brakes_by_recipient ON brakes (to_id);

-- Entries of history that nobody can read any more, and that are yet to be erased.
CREATE TABLE discarded_history (
    session_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    first_position BIGINT NOT NULL,
    PRIMARY KEY (session_id, generation)
) {clustered};
