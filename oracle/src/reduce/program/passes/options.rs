//! Drops build options, qualifiers, and what the expected values assume of the device.

use warpsmith_gen::ir::{Options, Sizes, Storage};
use warpsmith_gen::{Feature, Program};

use crate::Error;
use crate::reduce::program::Reducer;

const STEPS: [fn(&mut Program); 14] = [
    |program| program.options.opt_disable = false,
    |program| program.options.fast_relaxed_math = false,
    |program| program.options.denorms_are_zero = false,
    |program| (program.options.mad_enable, program.options.single_precision_constant) = (false, false),
    |program| program.options.restrict = false,
    |program| program.options.packing = Options::default().packing,
    |program| program.options.sizes = Sizes::Literal,
    |program| program.options.spirv = None,
    plain_standard,
    plain_qualifiers,
    |program| program.assumes.retain(|feature| *feature != Feature::FloatControls),
    |program| program.assumes.retain(|feature| *feature != Feature::FloatDenormals),
    |program| program.assumes.retain(|feature| *feature != Feature::HalfDenormals),
    |program| program.assumes.retain(|feature| *feature != Feature::HalfIeee),
];

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    let after = |program: &Program, steps: &[fn(&mut Program)]| {
        let mut plainer = program.clone();
        steps.iter().for_each(|step| step(&mut plainer));
        plainer
    };
    if !reducer.adopt(after(&reducer.best, &STEPS))? {
        for step in STEPS {
            reducer.adopt(after(&reducer.best, &[step]))?;
        }
    }
    Ok(())
}

fn plain_standard(program: &mut Program) {
    program.options.standard = program.least_standard();
}

fn plain_qualifiers(program: &mut Program) {
    let qualified = program.variables.values_mut().filter(|variable| variable.storage == Storage::Volatile);
    qualified.for_each(|variable| variable.storage = Storage::Private);
}
