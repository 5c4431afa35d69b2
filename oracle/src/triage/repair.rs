//! Takes a known fault out of a program. If the program then passes, its failure was a duplicate.

use warpsmith_gen::ir::Expr;
use warpsmith_gen::{Construct, Program};

use super::KnownFault;
use crate::FindingId;
use crate::reduce::program::sweep::sweep;
use crate::reduce::program::{Edit, Replacement};

/// The program with the right values in place of each operation that is known to go wrong, and the
/// first of those faults. `None` if it has no such operation.
pub fn repaired(program: &Program, known: &[&KnownFault]) -> Option<(Program, FindingId)> {
    let mut blamed = None;
    let mut repaired = Edit::replacing(program, |expr, observation| {
        let Expr::Apply(operation, _) = expr else { return None };
        let names = [Construct::of_family(*operation), Construct::of_typed_family(*operation)];
        let fault = known.iter().find(|fault| names.iter().any(|name| fault.avoid.contains(name)))?;
        blamed.get_or_insert_with(|| fault.signature.id());
        let input =
            observation.and_then(|observation| Replacement::input(operation.result(), observation, 0));
        Some(input.unwrap_or(Replacement::With(Expr::integer(operation.result(), 0))))
    })?;
    // A value that changed from round to round is now fixed, which may want new guards.
    repaired.guard().ok()?;
    sweep(&mut repaired);
    Some((repaired, blamed?))
}
