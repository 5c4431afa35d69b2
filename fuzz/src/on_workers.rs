//! The targets whose compilers run in worker processes, and so are not instrumented.

use std::fmt;

use libfuzzer_sys::Corpus;

use crate::counters::unobserved;
use crate::session::{Fared, Session};
use crate::{Harness, or_exit, whole_input};

/// An input to the harness at this place in [`Harness::every`].
pub struct Input<'a, const HARNESS: usize>(&'a [u8]);

whole_input!(Input<'a, HARNESS>, const HARNESS: usize);

impl<const HARNESS: usize> Input<'_, HARNESS> {
    /// The feedback is the edges of the generator or the mutators, and each attempt's signals.
    pub fn run(self) -> Corpus {
        let mut session = unobserved(|| Session::of(Harness::every()[HARNESS]));
        for trial in session.trials(self.0) {
            if unobserved(|| or_exit(session.run(&trial, self.0))) == Fared::Harmful {
                return Corpus::Reject;
            }
        }
        Corpus::Keep
    }
}

impl<const HARNESS: usize> fmt::Debug for Input<'_, HARNESS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Session::of(Harness::every()[HARNESS])
            .trials(self.0)
            .iter()
            .try_for_each(|trial| writeln!(f, "{trial}"))
    }
}
