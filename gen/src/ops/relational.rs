//! Comparing integers, combining truth values, and choosing between values.

use super::row::row;
use super::shape::{Dimension, INTEGERS, SIGNED, T, TRUTH, U, UNSIGNED_T, VECTORS};
use super::{Context, Domain, Row};
use crate::Scalar;
use crate::facts::VectorTruth;
use crate::float::Cell;

const OPERATORS: &str = "OpenCL C, Relational, Equality and Logical Operators";
const FUNCTIONS: &str = "OpenCL C, Relational Functions";
const GLSL: &str = "GLSL 4.60, 5.9 Expressions and 8.7 Vector Relational Functions";

const BOOL: &[Scalar] = &[Scalar::Bool];

pub fn rows() -> Vec<Row> {
    [comparisons(), logic(), choices()].concat()
}

fn comparisons() -> Vec<Row> {
    let comparison = |name, operator, function, test: fn(&i128, &i128) -> bool| {
        let spelling = format!("$0 {operator} $1");
        row(name, 2)
            .opencl(&spelling, OPERATORS)
            .glsl(&spelling, GLSL)
            .for_vectors(&format!("{function}($0, $1)"))
            .family("compare")
            .gives(TRUTH)
            .integer(move |context, [a, b, ..]| context.truth(test(&a, &b)))
    };
    let whole_vectors = |name, spelling, equal: bool| {
        row(name, 2).glsl(spelling, GLSL).family("compare").widths(VECTORS).gives(TRUTH.one()).whole(
            move |_, operands, result| {
                let known = operands.concat().iter().all(|cell| matches!(cell, Cell::Bits(_)));
                result[0] = if known {
                    Cell::Bits(((operands[0] == operands[1]) == equal).into())
                } else {
                    Cell::Unknown
                };
                Domain::Inside
            },
        )
    };
    vec![
        comparison("less", "<", "lessThan", i128::lt),
        comparison("less-or-equal", "<=", "lessThanEqual", i128::le),
        comparison("greater", ">", "greaterThan", i128::gt),
        comparison("greater-or-equal", ">=", "greaterThanEqual", i128::ge),
        comparison("equal", "==", "equal", i128::eq),
        comparison("not-equal", "!=", "notEqual", i128::ne),
        whole_vectors("vectors-equal", "$0 == $1", true),
        whole_vectors("vectors-differ", "$0 != $1", false),
    ]
}

fn logic() -> Vec<Row> {
    let across = |name: &str, all: bool| {
        row(name, 1).widths(VECTORS).gives(TRUTH.one()).whole(move |context, operands, result| {
            let set = operands[0]
                .iter()
                .map(|&cell| is_set(context, context.instance.t, cell))
                .collect::<Option<Vec<_>>>();
            let holds = set.map(|set| if all { !set.contains(&false) } else { set.contains(&true) });
            result[0] = holds.map_or(Cell::Unknown, |holds| Cell::Bits(holds.into()));
            Domain::Inside
        })
    };
    let not = || row("not", 1).gives(TRUTH).integer(|context, [a, ..]| context.truth(a == 0));
    let eager = |name, spelling| row(name, 2).opencl(spelling, OPERATORS).widths(VECTORS).gives(TRUTH);
    vec![
        not().opencl("!$0", OPERATORS),
        not().glsl("!$0", GLSL).for_vectors("not($0)").on(BOOL),
        eager("vector-and", "$0 && $1").integer(|context, [a, b, ..]| context.truth(a != 0 && b != 0)),
        eager("vector-or", "$0 || $1").integer(|context, [a, b, ..]| context.truth(a != 0 || b != 0)),
        row("either", 2)
            .glsl("$0 ^^ $1", GLSL)
            .for_vectors("notEqual($0, $1)")
            .on(BOOL)
            .integer(|_, [a, b, ..]| a ^ b),
        across("any", false).opencl("any($0)", FUNCTIONS).on(SIGNED),
        across("all", true).opencl("all($0)", FUNCTIONS).on(SIGNED),
        across("any", false).glsl("any($0)", GLSL).on(BOOL),
        across("all", true).glsl("all($0)", GLSL).on(BOOL),
    ]
}

/// An OpenCL C vector component is true if its top bit is set, and anything else if it is not zero.
pub(super) fn is_set(context: &Context, scalar: Scalar, cell: Cell) -> Option<bool> {
    let Cell::Bits(bits) = cell else { return None };
    let by_top_bit = context.language.facts().vector_truth == VectorTruth::AllOnes && context.instance.n > 1;
    Some(if by_top_bit { bits >> (scalar.bits() - 1) == 1 } else { bits != 0 })
}

fn choices() -> Vec<Row> {
    let select = |name| {
        row(name, 3).family("select").each(|context, [a, b, choice, _]| {
            match is_set(context, context.parameters[2].scalar, choice) {
                Some(set) => {
                    if set {
                        b
                    } else {
                        a
                    }
                }
                None => Cell::Unknown,
            }
        })
    };
    let by_integers = |row: Row| row.and(INTEGERS).when(|at| at.t.bits() == at.u.bits()).takes(&[T, T, U]);
    let shuffle = |name, spelling, sources: usize| {
        let parameters = [vec![T.wide(Dimension::M); sources], vec![UNSIGNED_T]].concat();
        row(name, 0)
            .opencl(spelling, "OpenCL C, Miscellaneous Vector Functions")
            .family("shuffle")
            .on(&Scalar::ALL[1..])
            .widths(&[2, 4, 8, 16])
            .takes(&parameters)
            .whole(move |_, operands, results| {
                let from = operands[..sources].concat();
                for (result, index) in results.iter_mut().zip(operands[sources]) {
                    *result = if let Cell::Bits(index) = index {
                        from[*index as usize % from.len()]
                    } else {
                        Cell::Unknown
                    };
                }
                Domain::Inside
            })
    };
    vec![
        by_integers(select("select")).opencl("select($0, $1, $2)", FUNCTIONS),
        by_integers(select("vector-ternary"))
            .opencl("$2 ? $1 : $0", "OpenCL C, Ternary Selection Operator")
            .widths(VECTORS),
        select("select").glsl("mix($0, $1, $2)", "GLSL 4.60, 8.3 Common Functions").takes(&[T, T, TRUTH]),
        row("bitselect", 3)
            .opencl("bitselect($0, $1, $2)", FUNCTIONS)
            .integer(|_, [a, b, mask, _]| a & !mask | b & mask),
        shuffle("shuffle", "shuffle($0, $1)", 1),
        shuffle("shuffle2", "shuffle2($0, $1, $2)", 2),
    ]
}
