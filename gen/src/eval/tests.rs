//! The reference on small programs whose results are worked out by hand.

use super::*;
use crate::Language;
use crate::Scalar::{I32, U8, U32};
use crate::ir::{Arm, Fold, Grid, Id, Loop, LoopForm, Place, Scope, Space, Step, Stmt, Storage, Type};
use crate::ops::Term;

/// A program of one group of four, with one output.
fn frame() -> (Program, VariableId) {
    let mut program =
        Program::new(Language::OpenCl, Grid { local: [4, 1, 1], groups: [1; 3], subgroup: None });
    let out = program.declare(U32, Storage::Output(Scope::Item));
    (program, out)
}

fn word(expr: impl Into<Expr>) -> Term {
    Term { expr: expr.into(), ty: U32.into(), language: Language::OpenCl }
}

fn me() -> Term {
    word(Expr::Id(Id::Index))
}

fn results(mut program: Program, out: VariableId, body: Block) -> Result<Vec<u64>> {
    program.bodies = vec![body];
    let mut evaluation = Evaluation::new(&program).run(&program.bodies)?;
    Ok(evaluation
        .contents(out)
        .iter()
        .map(|cell| if let Cell::Bits(bits) = cell { *bits } else { u64::MAX })
        .collect())
}

fn add(out: VariableId, amount: Term) -> Stmt {
    Stmt::Assign(out.into(), word(out).op("add", [amount]).expr)
}

#[test]
fn work_items_leave_a_loop_at_their_own_times() {
    for (form, expected) in
        [(LoopForm::For, [0, 0, 2, 5]), (LoopForm::While, [0, 2, 5, 9]), (LoopForm::DoWhile, [0, 2, 5, 9])]
    {
        let (mut program, out) = frame();
        let counter = program.declare(U32, Storage::Private);
        let skip_one = Stmt::If(word(counter).by("equal", 1).expr, vec![Stmt::Continue], vec![]);
        let (condition, step) =
            (word(counter).op("less-or-equal", [me()]).expr, word(counter).by("add", 1).expr);
        let body = vec![skip_one, add(out, word(counter))];
        let looped =
            Loop { form, counter, start: Expr::integer(U32, 0), condition, step, unroll: None, body };
        assert_eq!(
            results(program, out, vec![Stmt::Loop(Box::new(looped))]),
            Ok(expected.into()),
            "{form:?}"
        );
    }
}

#[test]
fn a_switch_falls_through_its_default() {
    let (program, out) = frame();
    let arm = |label, amount, falls_through| Arm {
        label,
        body: vec![add(out, me().integer(amount))],
        falls_through,
    };
    let arms =
        vec![arm(Some(2), 1, true), arm(None, 10, true), arm(Some(0), 100, false), arm(Some(1), 1000, false)];
    assert_eq!(results(program, out, vec![Stmt::Switch(me().expr, arms)]), Ok(vec![100, 1000, 111, 110]));
}

#[test]
fn a_neighbour_may_be_read_only_after_a_barrier_that_all_reach() {
    let exchange = |between: Block| {
        let (mut program, out) = frame();
        let shared = program.declare(Type::from(U32).array(4), Storage::Shared);
        let slot = |index: Term| Place::from(shared).then(Step::Index(index.expr));
        let read = Stmt::Assign(out.into(), Expr::Load(slot(me().by("xor", 1))));
        results(program, out, [vec![Stmt::Assign(slot(me()), me().expr)], between, vec![read]].concat())
    };
    let barrier = vec![Stmt::Barrier { global: false }];
    assert_eq!(exchange(barrier.clone()), Ok(vec![1, 0, 3, 2]));
    assert_eq!(exchange(vec![]), Err(Undefined::Race));
    assert_eq!(exchange(vec![Stmt::If(me().expr, barrier, vec![])]), Err(Undefined::Divergent));
}

#[test]
fn atomics_commute_only_with_their_own_kind() {
    let folded = |folds: &[Fold]| {
        let (mut program, _) = frame();
        let total = program.declare(U32, Storage::Output(Scope::Group));
        let atomic =
            |&fold| Stmt::Atomic { fold, place: total.into(), value: me().expr, per_subgroup: false };
        results(program, total, folds.iter().map(atomic).collect())
    };
    assert_eq!(folded(&[Fold::Add, Fold::Add]), Ok(vec![12]));
    assert_eq!(folded(&[Fold::Add, Fold::Max]), Err(Undefined::Race));
}

#[test]
fn a_byte_pointer_reaches_within_its_integer_and_no_further() {
    let poke = |offset: Term| {
        let (program, out) = frame();
        let bytes = Expr::Recast(Space::Global, U8.into(), Box::new(Expr::AddressOf(out.into())));
        let byte = Place::pointee(Expr::Offset(Box::new([bytes, offset.expr])));
        results(program, out, vec![Stmt::Assign(byte, Expr::integer(U8, 0xab))])
    };
    assert_eq!(poke(me()), Ok(vec![0xab, 0xab00, 0xab_0000, 0xab00_0000]));
    assert_eq!(poke(me().by("add", 1)), Err(Undefined::OutOfBounds));
}

#[test]
fn a_guard_is_written_only_where_it_fires() {
    let source = |divisor: Term, is_dead: bool| {
        let (mut program, out) = frame();
        let divide = vec![Stmt::Assign(out.into(), me().op("divide", [divisor]).expr)];
        program.bodies = vec![vec![Stmt::If(Expr::integer(I32, (!is_dead).into()), divide, vec![])]];
        program.guard().unwrap();
        program.lower().case.source.to_string()
    };
    assert!(source(me(), false).contains("/ max("));
    assert!(!source(me().by("add", 1), false).contains("max("));
    assert!(!source(me(), true).contains("max("));
    assert!(source(me().integer(0), true).contains("/ max(0u, 1u)"));
}
