//! A formula as a body of its own, which a compiler can be asked about among many others.

use super::formula::{Formula, Head};
use crate::ir::{
    Block, Expr, Id, Loop, LoopForm, Numeric, Place, Program, Scope, Step, Stmt, Storage, Type, VariableId,
};
use crate::ops::{Term, find};
use crate::{Part, Scalar};

/// What stands around a formula. None of them changes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    Straight,
    Branch,
    /// One round of a loop whose length the compiler cannot know, and which carries an input if it can.
    Loop,
    /// Its inputs are read from shared memory after a barrier.
    Shared,
    /// Its value is stored into some components of a wider vector.
    Swizzle,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Experiment {
    /// One formula on different inputs. The work-items take the rows in turn.
    pub rows: Vec<Formula>,
    pub setting: Setting,
}

impl Setting {
    pub const ALL: [Setting; 5] =
        [Setting::Straight, Setting::Branch, Setting::Loop, Setting::Shared, Setting::Swizzle];

    /// What a program has that has this setting.
    pub fn parts(self) -> &'static [Part] {
        match self {
            Setting::Straight => &[],
            Setting::Branch => &[Part::If],
            Setting::Loop => &[Part::Loop],
            Setting::Shared => &[Part::Barrier, Part::LocalMemory],
            Setting::Swizzle => &[Part::Swizzle],
        }
    }

    /// For a title. The ids of findings are made from it too.
    pub fn phrase(self) -> Option<&'static str> {
        Some(match self {
            Setting::Straight => return None,
            Setting::Branch => "in a branch",
            Setting::Loop => "in a loop",
            Setting::Shared => "from shared memory after a barrier",
            Setting::Swizzle => "into part of a vector",
        })
    }
}

impl Experiment {
    /// `None` if there is no row.
    pub fn new(rows: Vec<Formula>, setting: Setting) -> Option<Experiment> {
        (!rows.is_empty()).then_some(Experiment { rows, setting })
    }

    pub fn formula(&self) -> &Formula {
        &self.rows[0]
    }

    /// The same with only these of its rows, of which there must be one.
    pub fn on_rows(&self, rows: &[usize]) -> Experiment {
        Experiment { rows: rows.iter().map(|&row| self.rows[row].clone()).collect(), setting: self.setting }
    }

    /// `frame`, which has no body, with this as its body. `None` if the language cannot say it.
    pub fn program(&self, frame: &Program) -> Option<Program> {
        let (mut writer, mut body) = (Writer { program: frame.clone(), inputs: Vec::new() }, Vec::new());
        writer.declare_inputs(self, &mut body)?;
        let (formula, ty) = (self.formula(), stored(self.formula().ty));
        let result = match self.setting {
            Setting::Straight | Setting::Shared => {
                let value = writer.storable(formula, &mut body)?;
                if writer.must_bind(formula) { writer.bind(value, &mut body).into() } else { value }
            }
            Setting::Branch | Setting::Loop => writer.guarded(formula, self.setting, &mut body)?.into(),
            Setting::Swizzle => {
                let is_possible =
                    ty.width < 4 && !ty.is_matrix() && frame.language.facts().widths.contains(&4);
                let before = writer.ones(is_possible.then_some(Numeric::vector(ty.scalar, 4))?);
                let (variable, value) =
                    (writer.bind(before, &mut body), writer.storable(formula, &mut body)?);
                let components = Step::Components((1..=ty.width).collect());
                body.push(Stmt::Assign(Place::from(variable).then(components), value));
                variable.into()
            }
        };
        let mut program = writer.program;
        let output = program.declare(program.type_of(&result), Storage::Output(Scope::Item));
        body.push(Stmt::Assign(output.into(), result));
        program.bodies = vec![body];
        program.is_well_typed().then_some(program)
    }
}

/// No buffer holds a `bool`.
fn stored(ty: Numeric) -> Numeric {
    if ty.scalar == Scalar::Bool { ty.of(Scalar::U32) } else { ty }
}

struct Writer {
    program: Program,
    /// Each input's number and type, and what reads it.
    inputs: Vec<(usize, Numeric, Expr)>,
}

impl Writer {
    fn declare_inputs(&mut self, experiment: &Experiment, body: &mut Block) -> Option<()> {
        let rows: Vec<_> = experiment.rows.iter().map(Formula::leaves).collect();
        let grid = self.program.grid;
        for (at, leaf) in rows[0].iter().enumerate() {
            let Head::Input(number, _) = leaf.head else { continue };
            let (ty, mut values) = (stored(leaf.ty), Vec::new());
            for row in rows.iter().cycle().take(grid.items()) {
                values.extend(row.get(at)?.bits()?);
            }
            let mut read = Expr::from(self.program.declare(ty, Storage::Input(Scope::Item, values)));
            if experiment.setting == Setting::Shared {
                let slots =
                    self.program.declare(Type::from(ty).array(grid.group_size() as u32), Storage::Shared);
                let slot = Place::from(slots).then(Step::Index(Expr::Id(Id::Index)));
                body.push(Stmt::Assign(slot.clone(), std::mem::replace(&mut read, Expr::Load(slot))));
            }
            if ty != leaf.ty {
                let test = find(self.program.language, "not-equal", &[ty, ty], Some(leaf.ty))?;
                read = Expr::Apply(test, vec![read, Expr::integer(ty, 0)]);
            }
            self.inputs.push((number, leaf.ty, read));
        }
        body.extend((experiment.setting == Setting::Shared).then_some(Stmt::Barrier { global: false }));
        Some(())
    }

    /// A variable that is given the formula's value in a branch or a loop, which runs once.
    fn guarded(&mut self, formula: &Formula, setting: Setting, body: &mut Block) -> Option<VariableId> {
        let ty = stored(formula.ty);
        let carried = self.inputs.iter().position(|(_, own, _)| *own == ty && setting == Setting::Loop);
        let before = match carried {
            Some(at) => self.inputs[at].2.clone(),
            None => self.ones(ty),
        };
        let variable = self.bind(before, body);
        if let Some(at) = carried {
            self.inputs[at].2 = variable.into();
        }
        let mut inner = Vec::new();
        let value = self.storable(formula, &mut inner)?;
        inner.push(Stmt::Assign(variable.into(), value));
        let (word, language) = (Numeric::from(Scalar::U32), self.program.language);
        let times = Term { expr: self.ones(word), ty: word, language };
        body.push(if setting == Setting::Branch {
            Stmt::If(times.by("not-equal", 0).expr, inner, Vec::new())
        } else {
            let counter = self.program.declare(word, Storage::Private);
            let at = Term { expr: counter.into(), ty: word, language };
            let (start, condition) = (at.integer(0).expr, at.clone().op("less", [times]).expr);
            let (form, step) = (LoopForm::For, at.by("add", 1).expr);
            Stmt::Loop(Box::new(Loop { form, counter, start, condition, step, unroll: None, body: inner }))
        });
        Some(variable)
    }

    fn ones(&mut self, ty: Numeric) -> Expr {
        let values = vec![ty.scalar.one(); ty.components() * self.program.grid.items()];
        self.program.declare(ty, Storage::Input(Scope::Item, values)).into()
    }

    fn bind(&mut self, value: Expr, block: &mut Block) -> VariableId {
        let variable = self.program.declare(self.program.type_of(&value), Storage::Private);
        block.push(Stmt::Let(variable, value));
        variable
    }

    /// Only in a variable can a computed float be `precise`.
    fn must_bind(&self, formula: &Formula) -> bool {
        self.program.language.facts().needs_precise && formula.ty.scalar.is_float() && !formula.is_leaf()
    }

    fn storable(&mut self, formula: &Formula, block: &mut Block) -> Option<Expr> {
        let (value, ty) = (self.expr(formula, block)?, stored(formula.ty));
        Some(match find(self.program.language, "from-bool", &[formula.ty], Some(ty)) {
            _ if ty == formula.ty => value,
            Some(conversion) => Expr::Apply(conversion, vec![value]),
            None => Expr::Choose(Box::new([value, Expr::integer(ty, 1), Expr::integer(ty, 0)])),
        })
    }

    fn expr(&mut self, formula: &Formula, block: &mut Block) -> Option<Expr> {
        let mut operands = Vec::new();
        for operand in &formula.operands {
            let value = self.expr(operand, block)?;
            let ends_floats = self.must_bind(operand) && !formula.ty.scalar.is_float();
            operands.push(if ends_floats { self.bind(value, block).into() } else { value });
        }
        Some(match &formula.head {
            Head::Input(number, _) => self.inputs.iter().find(|(own, ..)| own == number)?.2.clone(),
            Head::Constant(bits) => Expr::Literal(formula.ty, bits.clone()),
            Head::Apply(operation) => Expr::Apply(*operation, operands),
            Head::Choose => Expr::Choose(Box::new(operands.try_into().ok()?)),
        })
    }
}
