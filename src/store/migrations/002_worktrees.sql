-- Whether each task that a rule hands out gets a git worktree of its own.
ALTER TABLE rules ADD COLUMN worktree BIGINT NOT NULL DEFAULT 0;
