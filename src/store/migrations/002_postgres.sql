-- A restore fills tables in any order, and has the foreign keys checked at its end. SQLite allows that for every
-- foreign key, and PostgreSQL only for one that is DEFERRABLE. Any other transaction still has them checked at once.
DO $$
DECLARE
    foreign_key record;
BEGIN
    FOR foreign_key IN
        SELECT c.conrelid::regclass AS table_name, c.conname
        FROM pg_constraint c JOIN pg_namespace n ON n.oid = c.connamespace
        WHERE c.contype = 'f' AND n.nspname = current_schema() AND NOT EXISTS (
            SELECT 1 FROM pg_depend d
            WHERE d.classid = 'pg_class'::regclass AND d.objid = c.conrelid AND d.deptype = 'e')
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I DEFERRABLE', foreign_key.table_name, foreign_key.conname);
    END LOOP;
END
$$;

-- Since PostgreSQL 15, the sequence of an unlogged table is unlogged too. A standby that has been promoted can then
-- find it unreadable, which would fail every write. So `changes` takes its ids from an ordinary sequence.
ALTER TABLE changes ALTER COLUMN id DROP IDENTITY;
CREATE SEQUENCE change_ids;
ALTER TABLE changes ALTER COLUMN id SET DEFAULT nextval('change_ids');
