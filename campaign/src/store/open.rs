//! Opens the store, and says so if it is lost or damaged, so that no campaign starts afresh over
//! the results of another.

use std::path::{self, Path};
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{Store, schema};
use crate::Error;

const FILE: &str = "campaign.sqlite";
/// What a campaign writes only once it has a store.
const RESULTS: [&str; 3] = ["findings", "summary.json", "unconfirmed"];

impl Store {
    pub fn open_or_create(dir: &Path) -> Result<Store, Error> {
        Store::migrated(connect(dir, true)?)
    }

    /// Brings the file up to this release's format.
    pub fn open(dir: &Path) -> Result<Store, Error> {
        Store::migrated(connect(dir, false)?)
    }

    /// For reading alone. A file of an earlier format stays as it is, since its folder may be
    /// read-only, or still in use by the release that made it: a copy in memory is migrated.
    pub fn read(dir: &Path) -> Result<Store, Error> {
        let file = connect(dir, false)?;
        if schema::version(&file)? as usize >= schema::MIGRATIONS.len() {
            return Store::migrated(file);
        }
        let mut copy = Connection::open_in_memory()?;
        Backup::new(&file, &mut copy)?.run_to_completion(i32::MAX, Duration::from_millis(50), None)?;
        Store::migrated(copy)
    }

    fn migrated(mut db: Connection) -> Result<Store, Error> {
        schema::migrate(&mut db, schema::MIGRATIONS)?;
        Ok(Store { db })
    }
}

/// Keeps SQLite's rollback journal, since a write-ahead log cannot be read from a read-only or
/// network folder, where baselines are often kept.
fn connect(dir: &Path, may_create: bool) -> Result<Connection, Error> {
    let file = dir.join(FILE);
    let lost = |problem: String| Error::StoreLost { path: file.clone(), problem };
    let result = RESULTS.into_iter().find(|name| dir.join(name).exists());
    let refuse_if_new = |state| match result {
        Some(name) => Err(lost(format!("is {state}, though the folder holds {name}"))),
        None if may_create => Ok(()),
        None => Err(Error::NoCampaign(dir.into())),
    };
    if !file.is_file() {
        refuse_if_new("missing")?;
    }
    // An absolute path is never taken for a `file:` URI.
    let path = path::absolute(&file).map_err(Error::reading(dir))?;
    let db =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(Duration::from_secs(60))?;
    let damaged = |cause: &str| lost(format!("is damaged ({})", cause.lines().last().unwrap_or_default()));
    match db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)) {
        Ok(verdict) if verdict == "ok" => {}
        Ok(verdict) => return Err(damaged(&verdict)),
        Err(cause) => {
            let code = cause.sqlite_error_code();
            let is_damage = matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase));
            return Err(if is_damage { damaged(&cause.to_string()) } else { cause.into() });
        }
    }
    if schema::version(&db)? == 0 {
        refuse_if_new("empty")?;
    }
    Ok(db)
}
