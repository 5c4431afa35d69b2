//! Takes a kernel along every route. Each front end compiles a shader once for each level, and each
//! driver is given each distinct module once. Hardware comes last.

use itertools::Itertools;
use rayon::prelude::*;
use warpsmith_gen::case::Arg;
use warpsmith_gen::{Case, Language};

use crate::judge::judge_one;
use crate::{Api, Attempt, Error, Lab, Outcome, Route, Stage, TargetId, TargetInfo, Verdict};

/// Each costs a whole deadline, so a driver is given no more modules after this many.
const MOST_HANGS: usize = 2;
/// Every run's buffers are kept for comparison. Past this, a driver runs no further module.
const KEPT_BYTES_PER_DRIVER: usize = 1 << 30;
/// A module's header differs between front ends that made the same code.
const HEADER_WORDS: usize = 3;

pub fn attempts(lab: &Lab, case: &Case) -> Result<Vec<Attempt>, Error> {
    if lab.routes(case.language).is_empty() {
        return Err(Error::NoTargetFor(case.language));
    }
    let mut attempts = match case.language {
        Language::OpenCl => on_each(lab, Api::OpenCl, case, |driver, case| {
            Ok(vec![lab.attempt(&Route::OpenCl(driver.clone()), case)?])
        })?,
        Language::Glsl => through_front_ends(lab, case)?,
    };
    attempts.sort_by(|a, b| a.route.cmp(&b.route));
    Ok(attempts)
}

fn through_front_ends(lab: &Lab, case: &Case) -> Result<Vec<Attempt>, Error> {
    let made = in_parallel(&front_end_routes(lab, case)?, |route| Ok(vec![lab.attempt(route, case)?]))?;
    let valid =
        made.iter().filter(|it| it.outcome == Outcome::Accepted && it.undefined.is_empty()).collect_vec();
    let mut attempts =
        on_each(lab, Api::Vulkan, case, |driver, case| behind_each(lab, &valid, driver, case))?;
    let went_on = attempts.iter().map(|attempt| with_driver(&attempt.route, None)).collect_vec();
    attempts.extend(made.into_iter().filter(|attempt| !went_on.contains(&attempt.route)));
    Ok(attempts)
}

/// Each front end at each level, as narrowed by the launch file.
fn front_end_routes(lab: &Lab, case: &Case) -> Result<Vec<Route>, Error> {
    let (prefix, level) = (case.launch.front_end.as_deref().unwrap_or_default(), case.launch.optimisation);
    let all = lab.routes(Language::Glsl).iter().map(|route| with_driver(route, None)).unique().collect_vec();
    let named = all.into_iter().filter(|route| route.last().as_str().starts_with(prefix)).collect_vec();
    let key = if named.is_empty() { "front_end" } else { "optimisation" };
    let is_at_level = |route: &Route| matches!(route, Route::Glsl { optimisation, .. } if level.is_none_or(|level| level == *optimisation));
    let routes = named.into_iter().filter(is_at_level).collect_vec();
    if routes.is_empty() {
        return Err(Error::Misfit {
            key: key.into(),
            problem: "none of the chosen front ends matches it".into(),
        });
    }
    Ok(routes)
}

pub fn with_driver(route: &Route, driver: Option<&TargetId>) -> Route {
    match route.clone() {
        Route::Glsl { front_end, optimisation, .. } => {
            Route::Glsl { front_end, optimisation, driver: driver.cloned() }
        }
        route @ Route::OpenCl(_) => route,
    }
}

fn behind_each(
    lab: &Lab,
    modules: &[&Attempt],
    driver: &TargetId,
    case: &Case,
) -> Result<Vec<Attempt>, Error> {
    let bytes: usize = case.launch.args.iter().filter_map(Arg::buffer).map(|buffer| buffer.bytes.len()).sum();
    let mut attempts: Vec<Attempt> = Vec::new();
    let mut hangs = 0;
    for &made in modules.iter().take((KEPT_BYTES_PER_DRIVER / bytes.max(1)).max(1)) {
        let route = with_driver(&made.route, Some(driver));
        if let Some(twin) =
            attempts.iter().find(|earlier| code(earlier) == code(made) && earlier.slots == made.slots)
        {
            let (outcome, undefined) = (twin.outcome.clone(), twin.undefined.clone());
            attempts.push(Attempt { route, target: driver.clone(), outcome, undefined, ..made.clone() });
        } else if hangs < MOST_HANGS {
            let attempt = lab.attempt_behind(made, &route, case)?;
            hangs += usize::from(matches!(attempt.outcome, Outcome::TimedOut { .. }));
            attempts.push(attempt);
        }
    }
    Ok(attempts)
}

fn code(attempt: &Attempt) -> Option<&[u32]> {
    attempt.spirv.as_ref()?.get(HEADER_WORDS..)
}

/// Even when asked to, a GPU does not run what has just been seen to be undefined or endless.
fn on_each(
    lab: &Lab,
    api: Api,
    case: &Case,
    try_on: impl Fn(&TargetId, &Case) -> Result<Vec<Attempt>, Error> + Sync,
) -> Result<Vec<Attempt>, Error> {
    let drivers = lab.targets().iter().filter(|info| info.api == api);
    let (hardware, software): (Vec<&TargetInfo>, Vec<_>) = drivers.partition(|info| info.hardware);
    let mut attempts = in_parallel(&software, |info| try_on(&info.id, case))?;
    let build_only = (!hardware.is_empty() && attempts.iter().any(|it| is_harmful(case, it))).then(|| {
        let mut case = case.clone();
        (case.launch.global, case.launch.groups) = Default::default();
        case
    });
    attempts.extend(in_parallel(&hardware, |info| try_on(&info.id, build_only.as_ref().unwrap_or(case)))?);
    Ok(attempts)
}

fn is_harmful(case: &Case, attempt: &Attempt) -> bool {
    match judge_one(case, attempt) {
        Verdict::Undefined => true,
        Verdict::Hang | Verdict::Crash => {
            matches!(
                attempt.outcome,
                Outcome::TimedOut { stage: Stage::Run } | Outcome::Crashed { stage: Stage::Run, .. }
            )
        }
        _ => false,
    }
}

/// Of several errors the first in order is given, whichever came first in time.
fn in_parallel<T: Sync>(
    items: &[T],
    try_one: impl Fn(&T) -> Result<Vec<Attempt>, Error> + Sync + Send,
) -> Result<Vec<Attempt>, Error> {
    items.par_iter().map(try_one).collect::<Vec<_>>().into_iter().flatten_ok().collect()
}

/// An earlier kernel may have damaged a warm worker. Where a target's failure does not repeat in a
/// fresh one, its other failures are tried afresh too.
pub fn confirm(lab: &Lab, case: &Case, attempts: &mut [Attempt]) -> Result<(), Error> {
    let is_suspect = |attempt: &&mut Attempt| {
        [Verdict::WrongValue, Verdict::Crash].contains(&judge_one(case, attempt))
            && !attempt.timings.iter().any(|it| it.stage == Stage::Start && it.target == attempt.target)
            && lab.info(&attempt.target).is_some_and(|info| !info.hardware)
    };
    let by_target = attempts.iter_mut().filter(is_suspect).into_group_map_by(|it| it.target.clone());
    by_target.into_par_iter().try_for_each(|(_, failures)| {
        for failure in failures {
            // What the kernel itself does wrong has been settled.
            let again = Attempt { undefined: Vec::new(), ..lab.attempt_fresh(&failure.route, case)? };
            if judge_one(case, &again) == judge_one(case, failure) {
                break;
            }
            *failure = again;
        }
        Ok(())
    })
}
