//! How CUDA C writes what the languages do not share.

use itertools::Itertools;

use super::{fragments, operations, vectors, warp};
use crate::emit::{Binding, Code, Dialect, Writer, literal};
use crate::ir::{
    Cooperative, Expr, Fold, Function, Id, Numeric, Place, Space, Step, Stmt, Storage, SubgroupOp, Type,
    Unroll, Update, VariableId,
};
use crate::ops::Operation;
use crate::{Launch, MatrixShape, Scalar};

pub struct Cuda;

impl Dialect for Cuda {
    fn file(&self, writer: &mut Writer, launch: &mut Launch) -> String {
        super::file::write(writer, launch)
    }

    /// The compilers inline nearly everything, which would leave their calling convention untested.
    fn function_qualifier(&self, function: &Function) -> &'static str {
        if function.parameters.len() == 3 { "__device__ __noinline__ " } else { "__device__ " }
    }

    fn space_qualifier(&self, space: Space) -> &'static str {
        if matches!(space, Space::GlobalReadOnly | Space::Constant) { "const " } else { "" }
    }

    fn declare_variable(&self, writer: &mut Writer, variable: VariableId, name: &str) -> String {
        let variable = &writer.program[variable];
        let qualifier = match (&variable.storage, variable.ty.numeric()) {
            (Storage::Shared, _) if !writer.program.shapes.is_empty() => "__shared__ __align__(32) ",
            (Storage::Shared, _) => "__shared__ ",
            (Storage::Table(_), _) => "__constant__ const ",
            // Vectors and halves are classes, and a volatile one cannot be copied.
            (Storage::Volatile, Some(ty)) if ty.is_scalar() && ty.scalar != Scalar::F16 => "volatile ",
            _ => "",
        };
        writer.declare(&variable.ty, qualifier, name)
    }

    fn literal(&self, scalar: Scalar, bits: u64) -> String {
        let name = scalar.cuda_name();
        match (scalar, scalar.is_float().then(|| literal::exact_float(scalar.float(bits))).flatten()) {
            (Scalar::F32, Some(digits)) => format!("{digits}f"),
            (Scalar::F64, Some(digits)) => digits,
            (_, Some(digits)) => format!("({name}){digits}f"),
            (Scalar::F16, None) => format!("__ushort_as_half({bits:#x})"),
            (Scalar::F32, None) => format!("__uint_as_float({bits:#x}u)"),
            (Scalar::F64, None) => format!("__longlong_as_double({})", self.literal(Scalar::I64, bits)),
            _ if scalar.bits() < 32 => format!("({name}){}", scalar.integer(bits)),
            _ => literal::integer(scalar, bits, "ll"),
        }
    }

    fn vector_literal(&self, _: &mut Writer, ty: Numeric, components: &[String]) -> Code {
        vectors::make(ty, components)
    }

    fn construct(&self, writer: &mut Writer, ty: &Type, whole: &Expr) -> Code {
        let Expr::Construct(_, parts) = whole else { unreachable!("CUDA C has no unions that pun") };
        match ty {
            Type::Numeric(ty) => vectors::construct(writer, *ty, parts),
            Type::Cooperative(matrix) => fragments::filled(writer, *matrix, parts),
            _ => Binding::Postfix.of(writer.type_name(ty) + &writer.initialiser_list(parts)),
        }
    }

    fn initialiser(&self, writer: &mut Writer, value: &Expr) -> String {
        match value {
            Expr::Construct(Type::Array(..) | Type::Record(_), parts) => writer.initialiser_list(parts),
            // A call of `make_int2` is not a constant expression, as a table needs.
            Expr::Literal(ty, bits) if !ty.is_scalar() && ty.scalar.is_integer() => {
                format!("{{{}}}", bits.iter().map(|&bits| self.literal(ty.scalar, bits)).join(", "))
            }
            _ => writer.text(value),
        }
    }

    fn swizzle(&self, writer: &mut Writer, vector: Code, ty: Numeric, components: &[u8]) -> Code {
        vectors::swizzle(writer, vector, ty, components)
    }

    fn vector_load(&self, writer: &mut Writer, ty: Numeric, operands: &[Expr; 2]) -> Code {
        vectors::load(writer, ty, operands)
    }

    fn apply(
        &self,
        writer: &mut Writer,
        operation: Operation,
        operands: &[Expr],
        matrix: Option<Cooperative>,
    ) -> Code {
        match matrix {
            Some(matrix) => fragments::element_wise(writer, operation, matrix, operands),
            None => operations::apply(writer, operation, &mut |writer, at| writer.expr(&operands[at])),
        }
    }

    fn assignment(&self, writer: &mut Writer, place: &Place, value: &Expr) -> String {
        // C++20 deprecates `+=` on a volatile variable.
        let is_volatile = place.variable().is_some_and(|id| writer.program[id].storage == Storage::Volatile);
        match place.path.split_last() {
            Some((Step::Components(components), before)) if components.len() > 1 => vectors::set(
                writer,
                &Place { root: place.root.clone(), path: before.into() },
                components,
                value,
            ),
            _ if !is_volatile && writer.program.type_of(value).numeric().is_some_and(Numeric::is_scalar) => {
                writer.assignment(place, value)
            }
            _ => format!("{} = {}", writer.place(place).text, writer.text(value)),
        }
    }

    fn id(&self, writer: &mut Writer, id: Id) -> String {
        let (variable, axis) = match id {
            Id::Global(axis) => {
                let axis = literal::xyzw(&[axis]);
                return format!("(blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis})");
            }
            Id::Local(axis) => ("threadIdx", axis),
            Id::Group(axis) => ("blockIdx", axis),
            Id::LocalSize(axis) => ("blockDim", axis),
            Id::GroupCount(axis) => ("gridDim", axis),
            Id::Index => return writer.linear(Id::Local, writer.program.grid.local),
            // Each warp holds threads of consecutive ids (Programming Guide, "SIMT Architecture").
            Id::Subgroup => return format!("({} / {}u)", writer.id(Id::Index), warp::SIZE),
            Id::Lane => return format!("({} % {}u)", writer.id(Id::Index), warp::SIZE),
        };
        format!("{variable}.{}", literal::xyzw(&[axis]))
    }

    fn unroll_hint(&self, _: &mut Writer, unroll: Unroll) -> String {
        format!("#pragma unroll {}", if let Unroll::By(count) = unroll { count } else { 1 })
    }

    /// It orders the block's global memory too.
    fn barrier(&self, _global: bool) -> &'static str {
        "__syncthreads();"
    }

    fn atomic(
        &self,
        writer: &mut Writer,
        fold: Fold,
        place: &Place,
        value: &Expr,
        per_subgroup: bool,
    ) -> String {
        let scalar = writer.program.numeric_of(value).scalar;
        let (place, value) = (writer.place(place).text, writer.text(value));
        if !per_subgroup {
            return format!("atomic{fold:?}(&{place}, {value});");
        }
        let (part, lane) =
            (warp::reduction(fold, scalar, &warp::members(writer), &value), writer.id(Id::Lane));
        format!(
            "{{ {} part = {part}; if ({lane} == 0) atomic{fold:?}(&{place}, part); }}",
            scalar.cuda_name()
        )
    }

    fn update(&self, update: Update, place: &str, operands: &str) -> String {
        match update {
            Update::Fold(fold) => format!("atomic{fold:?}(&{place}, {operands})"),
            Update::Exchange => format!("atomicExch(&{place}, {operands})"),
            Update::CompareExchange => format!("atomicCAS(&{place}, {operands})"),
        }
    }

    fn subgroup(&self, writer: &mut Writer, op: SubgroupOp, operand: &Expr) -> Code {
        warp::operation(writer, op, operand)
    }

    fn matrix_name(&self, writer: &mut Writer, matrix: Cooperative) -> String {
        fragments::type_name(writer, matrix)
    }

    fn column_major(&self, matrix: Cooperative) -> Option<bool> {
        fragments::column_major(matrix)
    }

    fn mul_add(&self, writer: &mut Writer, shape: MatrixShape, operands: &[Expr; 3]) -> Code {
        fragments::mul_add(writer, shape, operands)
    }

    fn own_stmt(&self, writer: &mut Writer, stmt: &Stmt) -> String {
        match stmt {
            Stmt::VectorStore(operands) => vectors::store(writer, operands).text + ";",
            Stmt::MatrixLoad(variable, from) => fragments::load(writer, *variable, from),
            Stmt::MatrixStore(value, to) => fragments::store(writer, value, to),
            Stmt::MatrixMap { matrix, element, value } => fragments::map(writer, matrix, *element, value),
            _ => unreachable!("CUDA C has no {stmt:?}"),
        }
    }
}
