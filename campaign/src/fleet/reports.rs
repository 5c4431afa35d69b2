//! Reports in the database. One stays there until the coordinator has saved it, so either side may die or
//! the database restart, and nothing is lost.

use sqlx::PgConnection;

use super::link::CallError;
use super::manifest::Revision;

pub(super) const AT_ONCE: usize = 500;

pub(super) async fn insert(
    db: &mut PgConnection,
    revision: &Revision,
    report: &[u8],
) -> Result<(), CallError> {
    let insert = sqlx::query("INSERT INTO warpsmith.reports (campaign, report) VALUES ($1, $2)");
    insert.bind(&revision.identity).bind(report).execute(db).await?;
    Ok(())
}

/// The oldest that are not among `delivered`, each with its id.
pub(super) async fn next(
    db: &mut PgConnection,
    revision: &Revision,
    delivered: &[i64],
) -> Result<Vec<(i64, Vec<u8>)>, CallError> {
    let next = "SELECT id, report FROM warpsmith.reports
                WHERE campaign = $1 AND id NOT IN (SELECT unnest($2::bigint[])) ORDER BY id LIMIT $3";
    Ok(sqlx::query_as(next)
        .bind(&revision.identity)
        .bind(delivered)
        .bind(AT_ONCE as i64)
        .fetch_all(db)
        .await?)
}

pub(super) async fn delete(db: &mut PgConnection, ids: &[i64]) -> Result<(), CallError> {
    sqlx::query("DELETE FROM warpsmith.reports WHERE id = any($1)").bind(ids).execute(db).await?;
    Ok(())
}
