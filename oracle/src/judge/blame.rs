//! Which stage is at fault when a shader fails: the front end, or the driver behind it.
//!
//! A failure before the driver is the front end's, and a driver that dies on a valid module is to
//! blame itself. A wrong result could be either's, so other pairs of the two decide.

use itertools::Itertools;
use warpsmith_gen::Case;
use warpsmith_gen::case::{Optimisation, Origin};

use super::judge_one;
use crate::target::spirv;
use crate::{Api, Attempt, Error, Judgement, Lab, Outcome, Route, Stage, TargetId, Verdict};

/// One module's run on one driver.
#[derive(Clone, Copy)]
struct Pair<'a> {
    attempt: &'a Attempt,
    /// The front end and its level, which stand for the module.
    module: (&'a TargetId, Optimisation),
    driver: &'a TargetId,
}

impl Pair<'_> {
    fn of(attempt: &Attempt) -> Option<Pair<'_>> {
        let Route::Glsl { front_end, optimisation, driver: Some(driver) } = &attempt.route else {
            return None;
        };
        let ran = matches!(attempt.outcome, Outcome::Ran(_) | Outcome::TimedOut { stage: Stage::Run });
        ran.then_some(Pair { attempt, module: (front_end, *optimisation), driver })
    }
}

/// Names the culprits, given the attempts that `failed` with `verdict` among `all` that were made.
/// There is none if every pair fails and nothing shows a compiler to be wrong: the reference is then
/// in doubt.
pub(super) fn stage(case: &Case, verdict: Verdict, failed: &[&Attempt], all: &[Attempt]) -> Judgement {
    let evidence = Evidence {
        case,
        right: all
            .iter()
            .filter_map(Pair::of)
            .filter(|pair| judge_one(case, pair.attempt) == Verdict::Agree)
            .collect(),
        wrong: failed.iter().copied().filter_map(Pair::of).collect(),
    };
    let culprits = failed.iter().filter_map(|attempt| match (attempt.route.front_end(), Pair::of(attempt)) {
        (Some(front_end), _) if verdict == Verdict::AcceptsInvalid => Some(front_end),
        (_, Some(pair)) => evidence.culprit(pair),
        (_, None) => Some(&attempt.target),
    });
    Judgement { verdict, culprits: culprits.cloned().collect() }
}

struct Evidence<'a> {
    case: &'a Case,
    right: Vec<Pair<'a>>,
    wrong: Vec<Pair<'a>>,
}

impl<'a> Evidence<'a> {
    fn culprit(&self, pair: Pair<'a>) -> Option<&'a TargetId> {
        let (front_end, driver) = (Some(pair.module.0), Some(pair.driver));
        if self.is_right_somewhere(pair) {
            return driver;
        }
        if self.module_shows_fault(pair.attempt) {
            return front_end;
        }
        // A driver that fails a good module says nothing about any other.
        let failures = self.wrong.iter().filter(|other| other.module == pair.module);
        let witnesses: Vec<_> =
            failures.map(|other| other.driver).filter(|driver| !self.is_faulty(driver)).collect();
        let hung = matches!(pair.attempt.outcome, Outcome::TimedOut { .. });
        // Some drivers generate code at the first dispatch, and that may be what hangs.
        if witnesses.is_empty() || hung && witnesses.iter().map(|driver| driver.family()).all_equal() {
            return driver;
        }
        if self.right.iter().any(|other| witnesses.contains(&other.driver)) {
            return front_end;
        }
        if self.wrong.iter().map(|other| other.driver).all_equal() {
            return driver;
        }
        let expectation_is_known = !self.right.is_empty() || self.case.origin == Origin::User && !hung;
        front_end.filter(|_| expectation_is_known)
    }

    fn is_right_somewhere(&self, pair: Pair) -> bool {
        self.right.iter().any(|other| other.module == pair.module)
    }

    fn is_faulty(&self, driver: &TargetId) -> bool {
        self.wrong.iter().any(|pair| pair.driver == driver && self.is_right_somewhere(*pair))
    }

    fn module_shows_fault(&self, attempt: &Attempt) -> bool {
        let (Outcome::Ran(results), Some(module)) = (&attempt.outcome, &attempt.spirv) else { return false };
        let Some(wrong) = self.case.launch.mismatches(results).next() else { return false };
        spirv::has_overlapping_members(module)
            || attempt.slots.get(wrong.arg).is_some_and(|&slot| spirv::has_folded(module, slot, &wrong))
    }
}

/// Tries a shader that failed on the few other routes that tell the front end from the driver: the
/// same module on the other drivers, and the other front ends on the same driver. The result, with
/// `failed`, is for [`judge`](super::judge). An OpenCL case has only one stage, and gets none.
pub fn fan_out(lab: &Lab, case: &Case, failed: &Attempt) -> Result<Vec<Attempt>, Error> {
    let Route::Glsl { front_end, optimisation, driver } = &failed.route else { return Ok(Vec::new()) };
    let attempt = |(front_end, optimisation): (&TargetId, Optimisation), driver: Option<&TargetId>| {
        lab.attempt(
            &Route::Glsl { front_end: front_end.clone(), optimisation, driver: driver.cloned() },
            case,
        )
    };
    let module = (front_end, *optimisation);
    let other_modules = other_modules(lab, module);
    let Some(driver) = driver.as_ref().filter(|driver| **driver == failed.target) else {
        return other_modules.map(|other| attempt(other, None)).collect();
    };
    let other_drivers = lab.targets().iter().filter(|info| info.api == Api::Vulkan && info.id != *driver);
    // A module that is under suspicion is not known to stay in bounds.
    let other_drivers = other_drivers.filter(|info| !info.hardware);
    let mut attempts: Vec<_> = other_drivers.map(|info| attempt(module, Some(&info.id))).try_collect()?;
    let is_wrong = |attempt: &Attempt| judge_one(case, attempt).blames();
    // If the module fails everywhere, so may another: that needs a second driver's word too.
    let second_runs: Vec<_> = attempts.iter().filter_map(Pair::of).collect();
    let fails_everywhere = second_runs.iter().all(|pair| is_wrong(pair.attempt));
    let least_related = second_runs.iter().min_by_key(|pair| pair.driver.family() == driver.family());
    let second_driver = least_related.filter(|_| fails_everywhere).map(|pair| pair.driver.clone());
    for other in other_modules {
        let first = attempt(other, Some(driver))?;
        if let Some(second) =
            second_driver.as_ref().filter(|_| Pair::of(&first).is_some() && is_wrong(&first))
        {
            attempts.push(attempt(other, Some(second))?);
        }
        attempts.push(first);
    }
    Ok(attempts)
}

/// The same front end without optimisation, and each other one at the nearest level that it has.
fn other_modules<'a>(
    lab: &'a Lab,
    (failed, level): (&'a TargetId, Optimisation),
) -> impl Iterator<Item = (&'a TargetId, Optimisation)> {
    let nearest = move |id: &'a TargetId| {
        let levels = lab.levels(id).iter().copied();
        let below = levels.filter(|&other| if id == failed { other < level } else { other <= level });
        Some((id, if id == failed { below.min()? } else { below.max()? }))
    };
    lab.targets().iter().filter(|info| info.api == Api::Glsl).filter_map(move |info| nearest(&info.id))
}

#[cfg(test)]
mod tests {
    use warpsmith_gen::case::{Arg, ArgType, Buffer, Expected};
    use warpsmith_gen::{Language, Launch, Scalar};

    use super::*;
    use crate::judge::judge;

    /// Who is blamed for a table with a row for each of the front ends `f`, `g` and `h`, and a column
    /// for each of the drivers `x`, `y` and `z`: right (`.`), wrong (`W`), hung (`H`) or not tried.
    fn blamed(origin: Origin, table: &str) -> String {
        let (ty, expect) = (ArgType::scalar(Scalar::U8), vec![Expected::Bits(b'.'.into())]);
        let launch = Launch {
            args: vec![Arg::Buffer(Buffer { name: None, ty, bytes: vec![0], expect })],
            ..Launch::default()
        };
        let case = Case { language: Language::Glsl, source: "".into(), launch, origin };
        let mut attempts = Vec::new();
        for (front_end, row) in ["f", "g", "h"].into_iter().zip(table.split('/')) {
            for (driver, cell) in ["x", "y", "z"].map(TargetId::new).into_iter().zip(row.bytes()) {
                let outcome = match cell {
                    b' ' => continue,
                    b'H' => Outcome::TimedOut { stage: Stage::Run },
                    value => Outcome::Ran(vec![vec![value]]),
                };
                let front_end = TargetId::new(front_end);
                let route = Route::Glsl { front_end, optimisation: Optimisation::None, driver: Some(driver) };
                attempts.push(Attempt::new(route, outcome));
            }
        }
        judge(&case, &attempts).culprits.iter().join(" ")
    }

    #[test]
    fn a_row_is_a_front_end_and_a_column_is_a_driver() {
        for (table, culprits) in [
            ("WWW/.../...", "f"),
            ("W../W../W..", "x"),
            ("W../.../...", "x"),
            ("WWW/W../W..", "f x"),
            ("W../W  /.  ", "x"),
            ("WWW/WW /.  ", "f g"),
            ("W/W/W", "x"),
            ("W/./.", "f"),
            ("HHH/...", "f"),
            ("H/.", "x"),
        ] {
            assert_eq!(blamed(Origin::Generated, table), culprits, "{table}");
        }
    }

    #[test]
    fn where_every_pair_fails_only_a_users_expectation_blames_the_front_ends() {
        assert_eq!(blamed(Origin::Generated, "WW/WW"), "");
        assert_eq!(blamed(Origin::User, "WW/WW"), "f g");
        assert_eq!(blamed(Origin::User, "HH/HH"), "");
    }
}
