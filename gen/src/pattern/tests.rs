use super::*;
use crate::ir::{Grid, Id, Numeric, Scope, Stmt, Storage};
use crate::ops::Term;
use crate::{Capabilities, Config, Language, Profile, bytes_of_seed, generate};

/// `int v = a - b; out = a > b ? v * 2 : -a`, with `a` and `b` as given for each work-item.
fn program(a: &[i128], b: &[i128]) -> Program {
    let (language, ty) = (Language::Glsl, Numeric::from(Scalar::I32));
    let mut program =
        Program::new(language, Grid { local: [a.len() as u32, 1, 1], groups: [1; 3], subgroup: None });
    let [a, b] = [a, b].map(|values| {
        let bits = values.iter().map(|&value| Scalar::I32.wrap(value)).collect();
        Term { expr: program.declare(ty, Storage::Input(Scope::Item, bits)).into(), ty, language }
    });
    let (v, out) = (program.declare(ty, Storage::Private), program.declare(ty, Storage::Output(Scope::Item)));
    let doubled = Term { expr: v.into(), ty, language }.by("multiply", 2);
    let choice =
        [a.clone().op("greater", [b.clone()]), doubled, a.clone().op("negate", [])].map(|it| it.expr);
    program.bodies = vec![vec![
        Stmt::Let(v, a.op("subtract", [b]).expr),
        Stmt::Assign(out.into(), Expr::Choose(Box::new(choice))),
    ]];
    program
}

fn apply(stem: &str, operands: Vec<Shape>) -> Shape {
    Shape::Apply(Operations { stem: stem.into(), ..Operations::default() }, operands)
}

fn only(value: i128) -> Values {
    Values::of(Scalar::I32, &[Scalar::I32.wrap(value)])
}

#[test]
fn a_trace_goes_through_variables_and_into_the_side_not_taken() {
    let program = program(&[7], &[3]);
    let trace = &program.trace(&[0]).unwrap()[0];
    let whole = trace.formula(trace.operations().last().unwrap(), 5).unwrap();
    assert_eq!(whole.written(Language::Glsl), "7 > 3 ? ((7 - 3) * 2) : -(7)");
    assert_eq!((whole.leaves().len(), whole.size(), whole.value(&program)), (3, 5, Some(vec![8])));
    assert_eq!(whole.on(&[vec![1], vec![3], vec![2]]).value(&program), Some(vec![0xffff_ffff]));
}

#[test]
fn the_side_not_taken_shares_what_the_condition_computed() {
    let mut program = program(&[3], &[7]);
    let (language, ty) = (program.language, Numeric::from(Scalar::I32));
    let cells = program.declare(ty, Storage::Input(Scope::Item, vec![3]));
    let x = Term { expr: cells.into(), ty, language };
    let y = Term { expr: Expr::Id(Id::LocalSize(0)), ty: Scalar::U32.into(), language }
        .cast(Scalar::I32)
        .by("add", 7);
    let choice =
        [x.clone().op("greater", [y.clone()]).expr, x.op("subtract", [y]).expr, Expr::integer(ty, 0)];
    let out = program.declare(ty, Storage::Output(Scope::Item));
    program.bodies = vec![vec![Stmt::Assign(out.into(), Expr::Choose(Box::new(choice)))]];
    let both = || vec![Shape::Value(0, Values::ALL), Shape::Value(1, Values::ALL)];
    let guarded =
        Shape::Choose(vec![apply("greater", both()), apply("subtract", both()), Shape::Constant(only(0))]);
    assert_eq!(Pattern::new(guarded).matches(&program.trace(&[0]).unwrap()[0]).count(), 1);
}

#[test]
fn a_saturation_is_dropped_only_where_the_value_fits() {
    let (language, ty) = (Language::OpenCl, Numeric::from(Scalar::U8));
    let frame = Program::new(language, Grid { local: [1; 3], groups: [1; 3], subgroup: None });
    let simpler_stems = |y: u64| {
        let operands = vec![Formula::input(0, ty, vec![200]), Formula::input(1, ty, vec![y])];
        let sum = Formula::apply(crate::ops::find(language, "add_sat", &[ty; 2], None).unwrap(), operands);
        let simpler = Experiment::new(vec![sum], Setting::Straight).unwrap().simpler(&frame);
        Vec::from_iter(simpler.iter().filter_map(|it| Some(it.formula().operation()?.stem())))
    };
    assert_eq!([55, 56].map(simpler_stems), [vec!["add"], vec![]]);
}

#[test]
fn a_pattern_matches_only_the_work_items_with_its_values() {
    let difference = apply("subtract", vec![Shape::Value(0, Values::ALL), Shape::Value(1, only(-1))]);
    let pattern = Pattern::new(apply("multiply", vec![Shape::Constant(Values::ALL), difference]));
    assert_eq!(Pattern::among([&pattern.to_construct()]), std::slice::from_ref(&pattern));
    let traces = program(&[7, 7], &[3, -1]).trace(&[0, 1]).unwrap();
    assert_eq!([0, 1].map(|item| pattern.matches(&traces[item]).count()), [0, 1]);
    let twice = Pattern::new(apply("subtract", vec![Shape::Value(0, Values::ALL); 2]));
    assert_eq!(twice.matches(&traces[0]).count(), 0);
}

#[test]
fn the_generator_keeps_an_operation_and_loses_its_one_bad_value() {
    let pattern = Pattern::new(apply("popcount", vec![Shape::Value(0, only(0))]));
    let language = Language::OpenCl;
    let plain =
        Config { profile: Some(Profile::Integer), ..Config::new(language, Capabilities::typical(language)) };
    let careful = Config { avoid: [pattern.to_construct()].into(), ..plain.clone() };
    let counts = |config: &Config| {
        let (mut using, mut meeting) = (0, 0);
        for seed in 0..40 {
            let whole = generate(&bytes_of_seed(seed), config);
            for body in &whole.bodies {
                let part = Program { bodies: vec![body.clone()], ..whole.clone() };
                if part.variables_used(&part.bodies).len() < 20 && pattern.has_operations_in(&part) {
                    let traces = part.trace(&Vec::from_iter(0..part.grid.items())).unwrap();
                    using += 1;
                    meeting +=
                        usize::from(traces.iter().any(|trace| pattern.matches(trace).next().is_some()));
                }
            }
        }
        (using, meeting)
    };
    let (before, after) = (counts(&plain), counts(&careful));
    assert!(after.0 * 2 >= before.0 && after.1 * 3 < before.1, "{before:?} {after:?}");
}
