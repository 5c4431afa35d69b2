//! Tries anybody's kernel on every target, and says what its author needs to know.

mod baseline;
mod defines;
mod kernel;
mod objection;
mod report;
mod rounds;
mod undefined;
mod values;

use rayon::prelude::*;
use warpsmith_gen::Case;
use warpsmith_gen::case::{Demand, Origin};

pub use self::baseline::Baseline;
pub use self::defines::{Define, combinations};
pub use self::kernel::{Kernel, kernels_in};
pub use self::objection::Objection;
pub use self::report::{Report, Row};
use crate::{Attempt, Error, Judgement, Lab, judge};

#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    pub judgement: Judgement,
    /// In order of route. One that ends at a front end has no driver in its route.
    pub attempts: Vec<Attempt>,
    /// What might be wrong with the kernel, though nothing shows it to be.
    pub remarks: Vec<String>,
}

/// Builds a case on every target that takes its language, and runs it where it can be run.
pub fn check(lab: &Lab, case: &Case) -> Result<Checked, Error> {
    let mut attempts = rounds::attempts(lab, case)?;
    let remarks = undefined::settle(lab, case, &mut attempts)?;
    if attempts.iter().all(|attempt| attempt.undefined.is_empty()) {
        rounds::confirm(lab, case, &mut attempts)?;
    }
    Ok(Checked { judgement: judge::judge(case, &attempts), attempts, remarks })
}

/// Checks each kernel under its `-D` values, all at once, and reports on them in order.
pub fn report_on_all(lab: &Lab, jobs: &[(&Kernel, &[String])]) -> Vec<Result<Report, Error>> {
    let report = |&(kernel, defines): &(&Kernel, &[String])| {
        let mut case = kernel.case_with(defines);
        // The lab forgives a mutant a launch that does not fit. A kernel labelled valid gets no such leave.
        if case.launch.label.as_ref().is_some_and(|label| label.demands == Demand::MustAccept) {
            case.origin = Origin::User;
        }
        Ok(Report::new(lab, kernel, defines, &case, &check(lab, &case)?))
    };
    jobs.par_iter().map(report).collect()
}
