//! What a value is drawn for.

use crate::ir::Program;

/// What a value is for.
#[derive(Clone, Copy, Default)]
pub struct Use {
    /// Small enough that arithmetic on it seldom needs a guard.
    pub tame: bool,
    /// Nothing is known of infinities and NaNs.
    pub finite: bool,
    /// The row that will consume it.
    pub consumer: Option<&'static str>,
}

impl Use {
    pub fn within(program: &Program, tame: bool) -> Use {
        Use {
            tame,
            finite: program.language.facts().finite_floats || program.options.fast_relaxed_math,
            consumer: None,
        }
    }
}
