//! How much there is to read in a program. Every step lowers it, so a reduction ends.

use warpsmith_gen::ir::{
    Attribute, Expr, LoopForm, Options, Padding, Passing, Scope, Sizes, Stmt, Storage, each_expr, each_stmt,
};
use warpsmith_gen::{Program, Scalar};

pub fn of(program: &Program) -> usize {
    let mut weight = 0;
    for block in program.blocks() {
        weight += 50;
        each_stmt(block, &mut |stmt| weight += of_stmt(stmt));
        each_expr(block, &mut |expr| weight += of_expr(program, expr));
    }
    for variable in program.variables.values() {
        weight += match &variable.storage {
            Storage::Input(Scope::Item, _)
            | Storage::Output(Scope::Item)
            | Storage::Volatile
            | Storage::Scratch => 4,
            Storage::Private | Storage::Out => 2,
            _ => 3,
        };
    }
    let fields = program.records_used().into_iter().map(|record| 10 + 5 * program[record].fields.len());
    let parameters = program.functions.values().map(|function| 20 * function.parameters.len());
    weight + fields.chain(parameters).sum::<usize>() + of_launch(program)
}

fn of_launch(program: &Program) -> usize {
    let (options, plain) = (program.options, Options::default());
    let choices = [
        options.restrict,
        options.spirv.is_some(),
        options.packing != plain.packing,
        options.sizes != Sizes::Literal,
        options.sizes == Sizes::Specialized,
    ];
    let grid = program.grid;
    grid.items()
        + grid.dimensions()
        + usize::from(grid.subgroup.is_some())
        + program.assumes.len()
        + options.flags().split_whitespace().count()
        + choices.into_iter().filter(|&chosen| chosen).count()
}

fn of_stmt(stmt: &Stmt) -> usize {
    match stmt {
        Stmt::Loop(looped) => {
            100 + usize::from(looped.form != LoopForm::For) + usize::from(looped.unroll.is_some())
        }
        Stmt::Switch(_, arms) => 60 + 20 * arms.len(),
        Stmt::Barrier { global } | Stmt::Atomic { per_subgroup: global, .. } => 50 + usize::from(*global),
        Stmt::If(..) => 60,
        Stmt::Fetch { .. } | Stmt::Contend { .. } => 80,
        Stmt::GroupCopy { count, stride, .. } => 80 + *count as usize + usize::from(stride.is_some()),
        Stmt::Print { values, .. } => {
            50 + values.iter().filter(|(conversion, _)| conversion.padding != Padding::None).count()
        }
        Stmt::Attribute(Attribute::Passed(_, Passing::ImageParameter)) => 50,
        Stmt::MatrixLoad(..) => 100,
        _ => 30,
    }
}

fn of_expr(program: &Program, expr: &Expr) -> usize {
    let components = program.type_of(expr).numeric().map_or(0, |ty| ty.components());
    components
        + match expr {
            Expr::Literal(ty, bits) => {
                2 + bits.iter().map(|&bits| oddness(ty.scalar, bits)).max().unwrap_or(0)
            }
            Expr::Id(_) => 8,
            Expr::Load(place) => 10 + 8 * place.path.len(),
            Expr::Call(..) => 40,
            _ => 20,
        }
}

fn oddness(scalar: Scalar, bits: u64) -> usize {
    [0, scalar.one()].iter().position(|&plain| plain == bits).unwrap_or(2)
}
