//! The arithmetic operators, `fma` and `mad`.

use super::meaning::{cell, float_row, interval};
use crate::float::{Format, Interval, Rules};
use crate::ops::Row;

const OPENCL: &str = "OpenCL C, Arithmetic Operators and Relative Error as ULPs";
const FUNCTIONS: &str = "OpenCL C, Math Functions and Relative Error as ULPs";
const VULKAN: &str = "Vulkan, Precision of Core SPIR-V Instructions";

pub fn rows() -> Vec<Row> {
    let operator =
        |name, operands, spelling| float_row(name, operands).opencl(spelling, OPENCL).glsl(spelling, VULKAN);
    let binary = |name, spelling, meaning: fn(Rules, Interval, Interval) -> Interval| {
        operator(name, 2, spelling).splats(&[&[0], &[1]]).floats(move |rules, [a, b]| meaning(rules, a, b))
    };
    vec![
        binary("add.float", "$0 + $1", Rules::add),
        binary("subtract.float", "$0 - $1", Rules::subtract),
        binary("multiply.float", "$0 * $1", Rules::multiply),
        binary("divide.float", "$0 / $1", Rules::divide),
        operator("negate.float", 1, "-$0").floats(|rules, [x]| rules.negate(x)),
        operator("plus.float", 1, "+$0").each(|_, [x, ..]| cell(interval(x))),
        float_row("fma", 3).opencl("fma($0, $1, $2)", FUNCTIONS).floats(Rules::fused),
        float_row("mad", 3).opencl("mad($0, $1, $2)", FUNCTIONS).floats(mad),
        float_row("fma", 3)
            .glsl("fma($0, $1, $2)", super::meaning::GLSL_CLAUSE)
            .floats(|rules, [a, b, c]| rules.inherited(|rules| rules.add(rules.multiply(a, b), c))),
    ]
}

/// Fused or not; and without any bound but for floats in the full profile.
fn mad(rules: Rules, [a, b, c]: [Interval; 3]) -> Interval {
    if rules.embedded || rules.format != Format::FLOAT {
        return Interval::ANY;
    }
    rules.fused([a, b, c]).hull(rules.add(rules.multiply(a, b).stored(), c).stored())
}
