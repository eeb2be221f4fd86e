-- Which of a person's machines sends, or has sent, an attention item to a receiver.
CREATE TABLE notifications (
    person_id BIGINT NOT NULL,
    receiver TEXT NOT NULL,
    item TEXT NOT NULL,
    holder TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    sent BIGINT NOT NULL,
    PRIMARY KEY (person_id, receiver, item)
) {clustered};
CREATE INDEX notifications_by_age ON notifications (claimed_at);
