//! Turns a program into a case: the emitter's source, with the reference's expected values.

use std::collections::BTreeSet;

use crate::case::{Arg, Buffer, Expected, Mismatch, Origin};
use crate::construct::Part;
use crate::emit::buffers::{self, Buffers};
use crate::emit::emit;
use crate::eval::{Evaluation, Undefined};
use crate::ir::{
    Cooperative, Expr, Packing, Program, Role, Sizes, Standard, Stmt, Storage, SubgroupOp, Type, VariableId,
};
use crate::ir::{each_expr, each_stmt};
use crate::{Case, Construct, Feature, Launch, MatrixShape, Requirements};

/// More rounds than a pack of ordinary bodies takes.
const LONG_LOOP: usize = 30_000;

pub struct Lowered {
    pub case: Case,
    pub bodies: u32,
    /// Scalars in output variables, and how many of them have a tight expectation.
    pub outputs: u64,
    pub outputs_checked: u64,
    /// The constructs that some work-item executes.
    pub exercised: BTreeSet<Construct>,
    buffers: Buffers,
    items: usize,
}

impl Lowered {
    /// The variable that a wrong value belongs to, a work-item that shares its copy, and which scalar of it.
    pub fn output_of(&self, mismatch: &Mismatch) -> Option<(VariableId, usize, usize)> {
        self.buffers.output_of(self.items, mismatch)
    }
}

impl Buffers {
    fn output_of(&self, items: usize, mismatch: &Mismatch) -> Option<(VariableId, usize, usize)> {
        let buffer = self.list.get(mismatch.arg)?;
        let offset = buffer.ty.field(mismatch.index).offset;
        let member = buffer.members.iter().rfind(|member| member.offset <= offset)?;
        let (copy, within) =
            ((offset - member.offset) / member.copy.size, (offset - member.offset) % member.copy.size);
        let scalar = member.copy.fields.partition_point(|field| field.offset < within);
        Some((member.variable, copy * (items / member.copies), scalar))
    }
}

impl Program {
    /// Does what [`Lowered::output_of`] does, without the cost of evaluating the program.
    pub fn output_finder(&self) -> impl Fn(&Mismatch) -> Option<(VariableId, usize, usize)> + use<> {
        let (buffers, items) = (Buffers::of(self), self.grid.items());
        move |mismatch| buffers.output_of(items, mismatch)
    }

    /// Lowers a program that is known to be defined, as every generated one is.
    pub fn lower(&self) -> Lowered {
        self.try_lower().expect("a guarded program is defined")
    }

    pub fn try_lower(&self) -> Result<Lowered, Undefined> {
        let mut evaluation = Evaluation::new(self).run(&self.bodies)?;
        if !evaluation.flaws.is_empty() {
            return Err(Undefined::Unguarded);
        }
        let buffers = Buffers::of(self);
        let mut counts = [0; 2];
        let args =
            buffers.list.iter().map(|buffer| self.fill(buffer, &mut evaluation, &mut counts)).collect();

        let mut launch = Launch { args, requires: self.requirements(&buffers), ..Launch::default() };
        let source = emit(self, &buffers, &mut launch);
        let mut exercised = self.constructs_where(|site| evaluation.executed.contains(&site));
        exercised.extend((evaluation.rounds > LONG_LOOP).then(|| Part::LongLoop.into()));
        Ok(Lowered {
            case: Case { language: self.language, source: source.into(), launch, origin: Origin::Generated },
            bodies: self.bodies.len() as u32,
            outputs: counts[0],
            outputs_checked: counts[1],
            exercised,
            items: self.grid.items(),
            buffers,
        })
    }

    /// The oldest OpenCL C in which the program is valid and means the same.
    pub fn least_standard(&self) -> Standard {
        let constructs = self.constructs();
        let is_recent =
            [Part::GenericMemory, Part::Subgroup].into_iter().any(|name| constructs.contains(&name.into()));
        let mut needs_it = is_recent || self.options.fast_relaxed_math;
        for block in self.blocks() {
            each_expr(block, &mut |expr| {
                needs_it |= matches!(expr, Expr::Apply(operation, _) if operation.entry.row.standard > Standard::Unstated);
            });
        }
        if needs_it { self.options.standard } else { Standard::Unstated }
    }

    fn fill(&self, buffer: &buffers::Buffer, evaluation: &mut Evaluation, counts: &mut [u64; 2]) -> Arg {
        let (mut bytes, mut expect, mode) = (vec![0; buffer.size], Vec::new(), evaluation.mode.clone());
        for member in &buffer.members {
            if let Storage::Input(_, values) = &self[member.variable].storage {
                member
                    .fields()
                    .zip(values)
                    .for_each(|(field, &bits)| field.scalar.write(bits, &mut bytes[field.offset..]));
                continue;
            }
            for (field, cell) in member.fields().zip(evaluation.contents(member.variable)) {
                expect.resize(buffer.index_of(field.offset), Expected::Any);
                expect.push(cell.expected(field.scalar, &mode));
                counts[0] += 1;
                counts[1] += u64::from(cell.is_tight(field.scalar, &mode));
            }
        }
        let name = match (self.language.facts().buffer_blocks, &buffer.members[..]) {
            (true, [_, _, ..]) => None,
            _ => Some(buffer.name.clone()),
        };
        Arg::Buffer(Buffer { name, ty: buffer.ty.clone(), bytes, expect })
    }

    fn requirements(&self, buffers: &Buffers) -> Requirements {
        let mut needs = Requirements { subgroup_size: self.grid.subgroup, ..Requirements::default() };
        let features = &mut needs.features;
        features.extend(buffers.scalars.iter().filter_map(|&scalar| Feature::of(scalar)));
        features.extend(self.grid.subgroup.map(|_| Feature::SubgroupBasic));
        features.extend((self.options.packing == Packing::Scalar).then_some(Feature::ScalarBlockLayout));
        features.extend(self.options.standard.feature());
        let has_floats = buffers.scalars.iter().any(|scalar| scalar.is_float());
        features.extend(self.assumes.iter().filter(|_| has_floats));
        let specializes = self
            .variables
            .values()
            .any(|variable| matches!(variable.storage, Storage::Specialization { .. }));
        let mut complete = has_floats || specializes || self.options.sizes != Sizes::Literal;
        for block in self.blocks() {
            each_expr(block, &mut |expr| match expr {
                Expr::Apply(operation, _) => features.extend(operation.entry.row.feature),
                Expr::Recast(crate::ir::Space::Generic, ..) => {
                    features.extend([Feature::GenericAddressSpace])
                }
                Expr::Subgroup(op, _) => features.extend([op.feature()]),
                Expr::MulAdd(shape, _) => needs.matrix_shapes.extend([*shape]),
                _ => {}
            });
            each_stmt(block, &mut |stmt| {
                features.extend(
                    matches!(stmt, Stmt::Atomic { per_subgroup: true, .. })
                        .then_some(Feature::SubgroupArithmetic),
                );
                complete |= matches!(stmt, Stmt::Atomic { .. } | Stmt::Barrier { global: true });
            });
        }
        features.extend(self.language.facts().complete.filter(|_| complete));
        self.each_type(&mut |ty| {
            if let Type::Cooperative(matrix) = ty.innermost() {
                features.insert(Feature::CooperativeMatrix);
                let covering = needs
                    .matrix_shapes
                    .iter()
                    .chain(&self.shapes)
                    .copied()
                    .find(|shape| shape.types().contains(matrix));
                needs.matrix_shapes.extend(covering);
            }
        });
        needs
    }
}

impl MatrixShape {
    /// The types of A, B, C and the result.
    pub(crate) fn types(self) -> [Cooperative; 4] {
        let MatrixShape { m, n, k, .. } = self;
        [
            (self.a, m, k, Role::A),
            (self.b, k, n, Role::B),
            (self.c, m, n, Role::Accumulator),
            (self.result, m, n, Role::Accumulator),
        ]
        .map(|(scalar, rows, columns, role)| Cooperative { scalar, rows, columns, role })
    }
}

impl SubgroupOp {
    pub(crate) fn feature(self) -> Feature {
        match self {
            SubgroupOp::Reduce(_) | SubgroupOp::Inclusive(_) | SubgroupOp::Exclusive(_) => {
                Feature::SubgroupArithmetic
            }
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::AllEqual => Feature::SubgroupVote,
            SubgroupOp::Ballot | SubgroupOp::Broadcast(_) => Feature::SubgroupBallot,
            SubgroupOp::ShuffleXor(_) => Feature::SubgroupShuffle,
        }
    }
}
