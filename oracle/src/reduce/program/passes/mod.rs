//! The passes, in the order in which they run. Those that can cut the most for one compile come
//! first, and the launch shrinks early because that makes every later candidate cheap to evaluate.

mod bodies;
mod control;
mod fields;
mod first_wrong;
mod functions;
mod inline;
mod isolate;
pub mod launch;
mod operands;
pub mod options;
mod promote;
pub mod statements;
mod values;
mod widths;

use super::Reducer;
use crate::Error;

type Pass = fn(&mut Reducer) -> Result<(), Error>;

pub const ALL: [Pass; 14] = [
    bodies::run,
    isolate::run,
    first_wrong::run,
    launch::run,
    statements::run,
    control::run,
    widths::run,
    values::run,
    operands::run,
    functions::run,
    inline::run,
    fields::run,
    promote::run,
    options::run,
];
