//! Campaigns on many machines. The coordinator and the runners are those of one machine; only the
//! queue between them is in PostgreSQL.

mod dead_workers;
mod jobs;
mod link;
mod manifest;
mod queue;
mod reports;
mod self_contained;
mod simulation;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use itertools::Itertools;
use warpsmith_oracle::{Lab, LabOptions};

use link::Link;
pub(crate) use manifest::Manifest;
use queue::FleetQueue;
pub use simulation::{Load, simulate_workers};

use crate::runner::{self, LocalTarget, Setup};
use crate::threads::wait_unless;
use crate::{Error, Event, Observer, machine};

/// Where Graphile Worker keeps its tables, apart from those of any other user of it.
const QUEUE_SCHEMA: &str = "warpsmith_queue";
const LOOK_FOR_A_CAMPAIGN_EVERY: Duration = Duration::from_secs(1);

/// A database that has been reached, and is yet to be used.
pub(crate) struct Database<'a>(Link<'a>);

impl<'a> Database<'a> {
    pub fn reach(url: &str, stop: &'a AtomicBool, observer: Observer<'a>) -> Result<Database<'a>, Error> {
        Link::open(url, stop, observer).map(Database)
    }

    /// Opens a campaign to workers.
    pub fn host(self, manifest: Manifest) -> Result<FleetQueue<'a>, Error> {
        let revision = manifest.publish(&self.0)?;
        Ok(FleetQueue::new(self.0, revision))
    }

    /// Waits until a campaign is running.
    fn join(self) -> Result<(Manifest, FleetQueue<'a>), Error> {
        let Database(link) = self;
        let mut found = Manifest::read(&link)?;
        if found.is_none() {
            (link.observer)(Event::Notice("waiting for a campaign".into()));
        }
        while !link.is_stopping() {
            if let Some((manifest, revision)) = found {
                return Ok((manifest, FleetQueue::new(link, revision)));
            }
            wait_unless(LOOK_FOR_A_CAMPAIGN_EVERY, || link.is_stopping());
            found = Manifest::read(&link)?;
        }
        Err(warpsmith_oracle::Error::Interrupted.into())
    }
}

/// Lends this machine's targets to the campaign in the database at `url`, waiting for one if need
/// be, until that campaign ends or `options.stop` is set. It tries `jobs` cases at once.
pub fn work(url: &str, jobs: Option<usize>, options: LabOptions, observer: Observer) -> Result<(), Error> {
    let slots = machine::slots(jobs)?;
    let database = Database::reach(url, &options.stop, observer)?;
    let served = Lab::open(options.clone()).map_err(Error::from).and_then(|lab| {
        let locals = LocalTarget::all(&lab);
        if locals.is_empty() {
            return Err(Error::NoRoute);
        }
        let (Manifest { corpus, tuning, .. }, queue) = database.join()?;
        let targets = locals.iter().map(|local| &local.info.id).join(", ");
        observer(Event::Notice(format!("joined the campaign with {targets}")));
        runner::serve(
            lab,
            &Setup { options: &options, slots, queue: &queue, corpus: &corpus, tuning: &tuning },
        )
    });
    served.or_else(|error| if error.is_interruption() { Ok(()) } else { Err(error) })?;
    observer(Event::Notice("left the campaign".into()));
    Ok(())
}
