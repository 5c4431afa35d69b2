//! The reference on small programs whose results are worked out by hand.

use super::*;
use crate::Language;
use crate::Scalar::{I32, U8, U32};
use crate::ir::{
    Arm, Attribute, Conversion, Fold, Grid, Id, Loop, LoopForm, Padding, Passing, Place, Radix, Scope, Space,
    Step, Stmt, Storage, Type, Update,
};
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

#[test]
fn work_items_may_contend_only_with_the_same_operands() {
    let contended = |update, operands: Vec<Term>| {
        let (mut program, _) = frame();
        let pair = program.declare(Type::from(U32).array(2), Storage::Output(Scope::Group));
        let operands = operands.into_iter().map(|operand| operand.expr).collect();
        results(program, pair, vec![Stmt::Contend { update, pair: pair.into(), operands }])
    };
    let five = || me().integer(5);
    // Tickets 0, 5, 10 and 15.
    assert_eq!(contended(Update::Fold(Fold::Add), vec![five()]), Ok(vec![20, 30]));
    // One work-item finds the zero, and three find its five.
    assert_eq!(contended(Update::CompareExchange, vec![me().integer(0), five()]), Ok(vec![5, 15]));
    assert_eq!(contended(Update::CompareExchange, vec![five(), five()]), Ok(vec![0, 0]));
    assert_eq!(contended(Update::Exchange, vec![me()]), Err(Undefined::Race));
}

#[test]
fn an_atomic_has_a_result_only_on_a_place_of_ones_own() {
    let fetched = |scope| {
        let (mut program, out) = frame();
        let (place, result) =
            (program.declare(U32, Storage::Output(scope)), program.declare(U32, Storage::Private));
        let fetch =
            Stmt::Fetch { result, update: Update::Exchange, place: place.into(), operands: vec![me().expr] };
        results(program, out, vec![fetch.clone(), add(out, word(result)), fetch, add(out, word(result))])
    };
    assert_eq!(fetched(Scope::Item), Ok(vec![0, 1, 2, 3]));
    assert_eq!(fetched(Scope::Group), Err(Undefined::Race));
}

#[test]
fn a_strided_copy_strides_through_global_memory_and_needs_a_barrier() {
    let copied = |stride, between: Block| {
        let (mut program, out) = frame();
        let input =
            program.declare(Type::from(U32).array(7), Storage::Input(Scope::Launch, (10..17).collect()));
        let shared = program.declare(Type::from(U32).array(4), Storage::Shared);
        let pointers = [shared, input]
            .map(|array| Expr::AddressOf(Place::from(array).then(Step::Index(me().integer(0).expr))));
        let read = Stmt::Assign(out.into(), Expr::Load(Place::from(shared).then(Step::Index(me().expr))));
        results(
            program,
            out,
            [vec![Stmt::GroupCopy { pointers, count: 4, stride }], between, vec![read]].concat(),
        )
    };
    let barrier = || vec![Stmt::Barrier { global: false }];
    assert_eq!(copied(Some(2), barrier()), Ok(vec![10, 12, 14, 16]));
    assert_eq!(copied(Some(3), barrier()), Err(Undefined::OutOfBounds));
    assert_eq!(copied(None, vec![]), Err(Undefined::Race));
}

#[test]
fn an_offset_moves_the_global_ids_and_the_last_group_may_be_small() {
    let (mut program, out) = frame();
    program.grid.groups[0] = 2;
    let mut body =
        [Attribute::GlobalOffset([100; 3]), Attribute::PartialGroup(3)].map(Stmt::Attribute).to_vec();
    body.push(add(
        out,
        word(Expr::Id(Id::LocalSize(0))).by("multiply", 1000).op("add", [word(Expr::Id(Id::Global(0)))]),
    ));
    assert_eq!(results(program, out, body), Ok(vec![4100, 4101, 4102, 4103, 1104, 0, 0, 0]));
}

#[test]
fn only_one_work_item_may_print() {
    let printed = |condition: Term| {
        let (mut program, _) = frame();
        let text = program.declare(U8, Storage::Output(Scope::Launch));
        let values =
            vec![(Conversion { radix: Radix::Hex, padding: Padding::Zeros(3) }, me().by("add", 8).expr)];
        let print = Stmt::If(condition.expr, vec![Stmt::Print { text: text.into(), values }], vec![]);
        program.bodies = vec![vec![Stmt::Attribute(Attribute::Passed(text.into(), Passing::Printed)), print]];
        program.try_lower().map(|lowered| lowered.case.launch.args.last().and_then(|arg| arg.expected_text()))
    };
    assert_eq!(printed(me().by("equal", 3)), Ok(Some("00b\n".into())));
    assert_eq!(printed(me().by("less", 2)), Err(Undefined::Race));
}

#[test]
fn float_controls_bind_only_the_instructions_that_vulkan_lists() {
    use crate::Scalar::F32;
    use crate::case::Expected;
    let expected = |name: &str, controls: bool| {
        let mut program =
            Program::new(Language::Glsl, Grid { local: [2, 1, 1], groups: [1; 3], subgroup: None });
        program.assumes.extend(controls.then_some(Feature::FloatControls));
        let values = [-0.0, f64::INFINITY].map(|value| F32.float_bits(value));
        let input = program.declare(F32, Storage::Input(Scope::Item, values.into()));
        let (precise, out) =
            (program.declare(F32, Storage::Private), program.declare(F32, Storage::Output(Scope::Item)));
        let x = Term { expr: input.into(), ty: F32.into(), language: Language::Glsl };
        let value = x.clone().op(name, [x.literal(F32.float_bits(-1.0))]).expr;
        program.bodies = vec![vec![Stmt::Let(precise, value), Stmt::Assign(out.into(), precise.into())]];
        program.lower().case.launch.args[1].buffer().unwrap().expect.clone()
    };
    assert_eq!(expected("multiply.float", true), [Expected::Bits(0), Expected::Bits(0xff80_0000)]);
    for (name, controls) in [("multiply.float", false), ("max.float", true)] {
        assert_eq!(
            expected(name, controls),
            [Expected::Range { low: 0x8000_0000, high: 0, nan: false }, Expected::Any]
        );
    }
}
