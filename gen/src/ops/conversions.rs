//! Conversions among integers and truth values.

use super::Row;
use super::builtins::saturate;
use super::row::row;
use super::shape::{INTEGERS, TRUTH, U};

const EXPLICIT: &str = "OpenCL C, Explicit Conversions";
const CONSTRUCTORS: &str = "GLSL 4.60, 5.4.1 Conversion and Scalar Constructors";

pub fn rows() -> Vec<Row> {
    let conversion = |name| row(name, 1).and(INTEGERS).gives(U).integer(|_, [a, ..]| a);
    vec![
        conversion("convert").opencl("convert_$R($0)", EXPLICIT).glsl("$R($0)", CONSTRUCTORS),
        conversion("cast").family("convert").opencl("($R)$0", "OpenCL C, Explicit Casts").widths(&[1]),
        conversion("convert_sat")
            .opencl("convert_$R_sat($0)", EXPLICIT)
            .integer(|context, [a, ..]| saturate(context, a)),
        // With another number of components the result would be implementation-defined.
        conversion("as")
            .opencl("as_$R($0)", "OpenCL C, Reinterpreting Types")
            .when(|at| at.t.bits() == at.u.bits()),
        row("from-bool", 1).glsl("$R($0)", CONSTRUCTORS).takes(&[TRUTH]).integer(|_, [a, ..]| a),
        row("to-bool", 1).glsl("$R($0)", CONSTRUCTORS).gives(TRUTH).integer(|_, [a, ..]| (a != 0).into()),
    ]
}
