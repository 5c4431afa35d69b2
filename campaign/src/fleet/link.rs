//! One process's connection to the database, which waits out a restart. The URL may hold a
//! password, so it is parsed here and is never kept, shown or put in an error.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use graphile_worker::DbError;
use graphile_worker::errors::GraphileWorkerError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use crate::threads::wait_unless;
use crate::{Error, Event, Observer};

const CONNECTING: Duration = Duration::from_secs(10);
/// Long enough to fetch the largest corpus.
const ONE_CALL: Duration = Duration::from_secs(120);
const BETWEEN_TRIES: Duration = Duration::from_secs(1);
/// How long a call may still take once the process has been told to stop.
const ONE_CALL_WHEN_STOPPING: Duration = Duration::from_secs(5);

/// Drives the sockets. Every call runs on its caller's thread.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a thread can be started")
});

pub(super) struct Link<'a> {
    /// Of one connection, since connections are what a server runs out of first.
    pub pool: PgPool,
    pub observer: Observer<'a>,
    stop: &'a AtomicBool,
    down: AtomicBool,
    /// Set when the last try of a process that is stopping has failed.
    given_up: AtomicBool,
}

/// Why a call failed, and whether trying again may help.
pub(super) enum CallError {
    Transient(String),
    Permanent(String),
}

impl<'a> Link<'a> {
    /// A database that cannot be reached at the start is an error, since the URL may be wrong.
    pub fn open(url: &str, stop: &'a AtomicBool, observer: Observer<'a>) -> Result<Link<'a>, Error> {
        let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
        let options =
            url.parse::<PgConnectOptions>().ok().filter(|_| is_postgres).ok_or(Error::DatabaseUrl)?;
        let options = options.application_name("warpsmith");
        let pool = RUNTIME.block_on(async {
            let probe = timeout(CONNECTING, async { options.connect().await?.close().await }).await;
            probe.map_err(|late| late.to_string())?.map_err(|error| error.to_string())?;
            Ok(PgPoolOptions::new().max_connections(1).acquire_timeout(CONNECTING).connect_lazy_with(options))
        });
        let (down, given_up) = Default::default();
        Ok(Link { pool: pool.map_err(Error::Database)?, observer, stop, down, given_up })
    }

    /// Makes a call, again and again if the database is away, so it must be safe to repeat.
    pub fn call<T>(&self, call: impl AsyncFn() -> Result<T, CallError>) -> Result<T, Error> {
        while !self.given_up.load(Ordering::Relaxed) {
            let is_last = self.is_stopping();
            let outcome = RUNTIME.block_on(async {
                tokio::select! {
                    outcome = call() => outcome,
                    () = self.patience() => Err(CallError::Transient("it does not answer".into())),
                }
            });
            match outcome {
                Ok(value) => {
                    self.note_up();
                    return Ok(value);
                }
                Err(CallError::Permanent(cause)) => return Err(Error::Database(cause)),
                Err(CallError::Transient(cause)) => self.note_down(&cause),
            }
            self.given_up.fetch_or(is_last, Ordering::Relaxed);
            wait_unless(BETWEEN_TRIES, || self.is_stopping());
        }
        Err(warpsmith_oracle::Error::Interrupted.into())
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Ends when a call has taken too long.
    async fn patience(&self) {
        let start = Instant::now();
        while start.elapsed() < if self.is_stopping() { ONE_CALL_WHEN_STOPPING } else { ONE_CALL } {
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
    }

    fn note_down(&self, cause: &str) {
        if !self.down.swap(true, Ordering::Relaxed) {
            (self.observer)(Event::Notice(format!("waiting for the database: {cause}")));
        }
    }

    fn note_up(&self) {
        if self.down.swap(false, Ordering::Relaxed) {
            (self.observer)(Event::Notice("the database is back".into()));
        }
    }
}

impl Drop for Link<'_> {
    fn drop(&mut self) {
        let _ = RUNTIME.block_on(async { timeout(BETWEEN_TRIES, self.pool.close()).await });
    }
}

impl CallError {
    /// PostgreSQL's classes for connections, rolled-back transactions, resources and shutdown. An
    /// error without a code did not come from the server.
    pub fn of(error: &DbError) -> CallError {
        let passing = |code: &str| ["08", "40", "53", "57"].iter().any(|class| code.starts_with(class));
        match error.code().is_none_or(passing) {
            true => CallError::Transient(error.to_string()),
            false => CallError::Permanent(error.to_string()),
        }
    }
}

impl From<DbError> for CallError {
    fn from(error: DbError) -> CallError {
        CallError::of(&error)
    }
}

impl From<sqlx::Error> for CallError {
    fn from(error: sqlx::Error) -> CallError {
        DbError::from(error).into()
    }
}

impl From<GraphileWorkerError> for CallError {
    fn from(error: GraphileWorkerError) -> CallError {
        match error {
            GraphileWorkerError::SqlError(error) => error.into(),
            other => CallError::Permanent(other.to_string()),
        }
    }
}
