//! The store's format. SQLite's `user_version` counts the migrations that a file has had.

use rusqlite::{Connection, TransactionBehavior};

use crate::Error;

/// A released step is never edited: a change of format, in the JSON columns too, is a new step.
pub(super) const MIGRATIONS: &[&str] = &["
    CREATE TABLE campaign (only INTEGER PRIMARY KEY CHECK (only = 1), state TEXT NOT NULL);
    CREATE TABLE runs (number INTEGER PRIMARY KEY, started TEXT NOT NULL, lab_version TEXT NOT NULL,
                       generator_version INTEGER NOT NULL, description TEXT NOT NULL);
    CREATE TABLE lanes (id TEXT PRIMARY KEY, state TEXT NOT NULL);
    CREATE TABLE findings (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, entry TEXT NOT NULL,
                           exported INTEGER NOT NULL, finding TEXT NOT NULL);
    CREATE TABLE marks (id TEXT PRIMARY KEY, mark TEXT NOT NULL, note TEXT, inherited INTEGER NOT NULL);
    CREATE TABLE baseline (only INTEGER PRIMARY KEY CHECK (only = 1), state TEXT NOT NULL);
", "
    ALTER TABLE lanes RENAME TO targets;
    -- The jobs that were planned are for another generator. Cross-checks are planned again.
    UPDATE targets SET state = json_remove(json_set(state,
        '$.info', state -> '$.target',
        '$.languages', json_array(iif(state ->> '$.target.api' = 'opencl', 'opencl', 'glsl')),
        '$.open', json_array(), '$.returned', json_array(), '$.cursor.findings', 0, '$.cursor.fuzz_inputs', 0,
        '$.tally.failures.dropped', state -> '$.tally.failures.untriaged'),
        '$.target', '$.tally.failures.untriaged');
    ALTER TABLE runs ADD COLUMN last_saved TEXT;
    ALTER TABLE runs ADD COLUMN ended INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE findings ADD COLUMN files TEXT;
    CREATE TABLE baseline_findings (id TEXT PRIMARY KEY, verdict TEXT NOT NULL, finding TEXT NOT NULL);
    CREATE TABLE configs (number INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, generator INTEGER NOT NULL,
                          config TEXT NOT NULL);
    CREATE TABLE failures (number INTEGER PRIMARY KEY AUTOINCREMENT, target TEXT NOT NULL, symptom TEXT NOT NULL,
                           novelty REAL NOT NULL, seconds REAL NOT NULL, verdict TEXT NOT NULL,
                           config INTEGER NOT NULL, recipe TEXT NOT NULL);
    CREATE INDEX failures_in_turn ON failures (target, symptom, novelty DESC);
    CREATE INDEX failures_by_config ON failures (config);
    CREATE TABLE incidents (time TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL, incident TEXT NOT NULL,
                            unconfirmed TEXT, PRIMARY KEY (time, target, kind));
"];

/// How many steps a file has had. An empty file has had none.
pub(super) fn version(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Brings a file up to date, wholly or not at all.
pub(super) fn migrate(db: &mut Connection, steps: &[&str]) -> Result<(), Error> {
    let known = steps.len() as u32;
    if version(db)? == known {
        return Ok(());
    }
    let change = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found = version(&change)?;
    for step in steps.get(found as usize..).ok_or(Error::NewerStore { found, known })? {
        change.execute_batch(step)?;
    }
    change.pragma_update(None, "user_version", known)?;
    Ok(change.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn current_file() -> Connection {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, MIGRATIONS).unwrap();
        db.execute("INSERT INTO marks VALUES ('0a', 'filed', NULL, 0)", []).unwrap();
        db
    }

    #[test]
    fn a_new_step_runs_once_and_keeps_the_rows_and_then_older_releases_refuse() {
        let mut db = current_file();
        let steps = [MIGRATIONS, &["ALTER TABLE marks ADD COLUMN who TEXT DEFAULT 'nobody'"]].concat();
        migrate(&mut db, &steps).unwrap();
        migrate(&mut db, &steps).unwrap();
        let row: String = db.query_row("SELECT mark || ' ' || who FROM marks", [], |row| row.get(0)).unwrap();
        assert_eq!(row, "filed nobody");
        assert!(matches!(migrate(&mut db, MIGRATIONS), Err(Error::NewerStore { .. })));
    }

    #[test]
    fn a_step_that_fails_leaves_the_file_as_it_was() {
        let mut db = current_file();
        migrate(&mut db, &[MIGRATIONS, &["DELETE FROM marks", "NONSENSE"]].concat()).unwrap_err();
        migrate(&mut db, MIGRATIONS).unwrap();
        assert_eq!(db.query_row("SELECT count(*) FROM marks", [], |row| row.get::<_, u32>(0)).unwrap(), 1);
    }
}
