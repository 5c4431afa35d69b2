//! What a campaign takes from the machine that it runs on: its cores, and chance.

use std::hash::{BuildHasher, RandomState};
use std::thread;

use crate::Error;

/// One for each core, unless a number is given.
pub(crate) fn slots(jobs: Option<usize>) -> Result<usize, Error> {
    const MOST: usize = 1024;
    match jobs {
        None => Ok(thread::available_parallelism().map_or(1, usize::from)),
        Some(jobs @ 1..=MOST) => Ok(jobs),
        Some(_) => Err(Error::Jobs(MOST)),
    }
}

pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
