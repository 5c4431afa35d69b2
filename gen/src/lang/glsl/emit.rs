//! How GLSL writes what the languages do not share.

use super::image;
use crate::emit::buffers::Buffer;
use crate::emit::{Binding, Code, Dialect, Writer, literal};
use crate::ir::{
    Cooperative, Expr, Fold, Id, Numeric, Place, Role, Sizes, Stmt, Storage, SubgroupOp, Tile, Type, Unroll,
    Update, VariableId,
};
use crate::{Launch, MatrixShape, Scalar};

pub struct Glsl;

impl Dialect for Glsl {
    fn file(&self, writer: &mut Writer, launch: &mut Launch) -> String {
        super::file::write(writer, launch)
    }

    fn declare_variable(&self, writer: &mut Writer, variable: VariableId, name: &str) -> String {
        let variable = &writer.program[variable];
        let qualifier = match variable.storage {
            Storage::Shared => "shared ",
            Storage::Table(_) => "const ",
            _ if variable.ty.numeric().is_some_and(|ty| ty.scalar.is_float()) => "precise ",
            _ => "",
        };
        match (&variable.storage, &variable.ty) {
            (Storage::Out, Type::Pointer(_, pointee)) => writer.declare(pointee, "out ", name),
            (_, Type::Pointer(_, pointee)) => writer.declare(pointee, "inout ", name),
            (Storage::Scratch | Storage::Shared, Type::Array(element, length)) => {
                let size = size(writer, *length);
                writer.declare(element, qualifier, &format!("{name}[{size}]"))
            }
            (_, ty) => writer.declare(ty, qualifier, name),
        }
    }

    fn literal(&self, scalar: Scalar, bits: u64) -> String {
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            _ if scalar.is_float() => float(scalar, bits),
            _ if scalar.bits() < 32 => format!("{}({})", scalar.glsl_name(), scalar.integer(bits)),
            _ => literal::integer(scalar, bits, "l"),
        }
    }

    fn vector_literal(&self, writer: &mut Writer, ty: Numeric, components: &[String]) -> Code {
        Binding::Postfix.of(format!("{}({})", writer.type_name(&ty.into()), components.join(", ")))
    }

    fn construct(&self, writer: &mut Writer, ty: &Type, whole: &Expr) -> Code {
        let Expr::Construct(_, parts) = whole else { unreachable!("GLSL has no unions") };
        let parts = writer.list(parts);
        Binding::Postfix.of(format!("{}({parts})", writer.type_name(ty)))
    }

    fn swizzle(&self, _: &mut Writer, vector: Code, _: Numeric, components: &[u8]) -> Code {
        Binding::Postfix.of(format!("{}.{}", vector.at_least(Binding::Postfix), literal::xyzw(components)))
    }

    fn id(&self, writer: &mut Writer, id: Id) -> String {
        let (variable, axis) = match (id, writer.program.grid.subgroup) {
            (Id::Global(axis), _) => ("gl_GlobalInvocationID", axis),
            (Id::Local(axis), _) => ("gl_LocalInvocationID", axis),
            (Id::Group(axis), _) => ("gl_WorkGroupID", axis),
            (Id::LocalSize(axis), _) => ("gl_WorkGroupSize", axis),
            (Id::GroupCount(axis), _) => ("gl_NumWorkGroups", axis),
            (Id::Subgroup | Id::Lane, _) => {
                writer.extensions.insert("GL_KHR_shader_subgroup_basic");
                return if id == Id::Lane { "gl_SubgroupInvocationID" } else { "gl_SubgroupID" }.into();
            }
            (Id::Index, Some(size)) => {
                return format!("({} * {size}u + {})", writer.id(Id::Subgroup), writer.id(Id::Lane));
            }
            (Id::Index, None) => return "gl_LocalInvocationIndex".into(),
        };
        format!("{variable}.{}", literal::xyzw(&[axis]))
    }

    fn unroll_hint(&self, writer: &mut Writer, unroll: Unroll) -> String {
        writer.extensions.insert("GL_EXT_control_flow_attributes");
        if unroll == Unroll::Never { "[[dont_unroll]]" } else { "[[unroll]]" }.into()
    }

    fn barrier(&self, global: bool) -> &'static str {
        // `barrier` orders only shared memory, so buffers need a release and an acquire.
        if global { "memoryBarrierBuffer(); barrier(); memoryBarrierBuffer();" } else { "barrier();" }
    }

    fn atomic(
        &self,
        writer: &mut Writer,
        fold: Fold,
        place: &Place,
        value: &Expr,
        per_subgroup: bool,
    ) -> String {
        let ty = writer.type_name(&writer.program.type_of(value));
        let (place, value) = (writer.place(place).text, writer.text(value));
        if !per_subgroup {
            return format!("atomic{fold:?}({place}, {value});");
        }
        writer.extensions.extend(["GL_KHR_shader_subgroup_basic", "GL_KHR_shader_subgroup_arithmetic"]);
        format!(
            "{{ {ty} part = subgroup{fold:?}({value}); if (subgroupElect()) atomic{fold:?}({place}, part); }}"
        )
    }

    fn update(&self, update: Update, place: &str, operands: &str) -> String {
        match update {
            Update::Fold(fold) => format!("atomic{fold:?}({place}, {operands})"),
            Update::Exchange => format!("atomicExchange({place}, {operands})"),
            Update::CompareExchange => format!("atomicCompSwap({place}, {operands})"),
        }
    }

    fn load_texel(&self, writer: &mut Writer, image: &Buffer, at: &str) -> String {
        image::load(writer, image, at)
    }

    fn store_texel(&self, writer: &mut Writer, image: &Buffer, at: &str, value: &Expr) -> String {
        image::store(writer, image, at, value)
    }

    fn subgroup(&self, writer: &mut Writer, op: SubgroupOp, operand: &Expr) -> Code {
        let (ty, operand) = (writer.program.numeric_of(operand), writer.text(operand));
        writer.extensions.insert(match op {
            SubgroupOp::Reduce(_) | SubgroupOp::Inclusive(_) | SubgroupOp::Exclusive(_) => {
                "GL_KHR_shader_subgroup_arithmetic"
            }
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::AllEqual => "GL_KHR_shader_subgroup_vote",
            SubgroupOp::Ballot | SubgroupOp::Broadcast(_) => "GL_KHR_shader_subgroup_ballot",
            SubgroupOp::ShuffleXor(_) => "GL_KHR_shader_subgroup_shuffle",
        });
        debug_assert_eq!(ty.scalar.bits(), 32, "other sizes would need the extended types");
        Binding::Postfix.of(match op {
            SubgroupOp::Reduce(fold) => format!("subgroup{fold:?}({operand})"),
            SubgroupOp::Inclusive(fold) => format!("subgroupInclusive{fold:?}({operand})"),
            SubgroupOp::Exclusive(fold) => format!("subgroupExclusive{fold:?}({operand})"),
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::AllEqual => format!("subgroup{op:?}({operand})"),
            SubgroupOp::Ballot => format!("subgroupBallot({operand}).x"),
            SubgroupOp::Broadcast(lane) => format!("subgroupBroadcast({operand}, {lane}u)"),
            SubgroupOp::ShuffleXor(mask) => format!("subgroupShuffleXor({operand}, {mask}u)"),
        })
    }

    fn matrix_name(&self, writer: &mut Writer, matrix: Cooperative) -> String {
        let role = match matrix.role {
            Role::A => "A",
            Role::B => "B",
            Role::Accumulator => "Accumulator",
        };
        let (scalar, rows, columns) =
            (matrix.scalar.glsl_name(), size(writer, matrix.rows), size(writer, matrix.columns));
        writer.extensions.extend(["GL_KHR_cooperative_matrix", "GL_KHR_memory_scope_semantics"]);
        format!("coopmat<{scalar}, gl_ScopeSubgroup, {rows}, {columns}, gl_MatrixUse{role}>")
    }

    fn mul_add(&self, writer: &mut Writer, shape: MatrixShape, operands: &[Expr; 3]) -> Code {
        let saturation = if shape.saturating { ", gl_MatrixOperandsSaturatingAccumulation" } else { "" };
        Binding::Postfix.of(format!("coopMatMulAdd({}{saturation})", writer.list(operands)))
    }

    fn own_stmt(&self, writer: &mut Writer, stmt: &Stmt) -> String {
        match stmt {
            Stmt::MatrixLoad(variable, from) => {
                let declaration = writer.declare_variable(*variable);
                writer.line(format!("{declaration};"));
                let from = tile(writer, from);
                format!("coopMatLoad({}, {from});", writer.names.variable(*variable))
            }
            Stmt::MatrixStore(value, to) => {
                format!("coopMatStore({}, {});", writer.text(value), tile(writer, to))
            }
            Stmt::MatrixMap { matrix, element, value } => {
                let (matrix, element, value) =
                    (writer.place(matrix).text, writer.declare_variable(*element), writer.text(value));
                format!(
                    "for (int at = 0; at < {matrix}.length(); at++) {{ {element} = {matrix}[at]; {matrix}[at] = {value}; }}"
                )
            }
            _ => unreachable!("GLSL has no {stmt:?}"),
        }
    }
}

fn tile(writer: &mut Writer, tile: &Tile) -> String {
    let (array, offset, stride) =
        (writer.place(&tile.array).text, writer.text(&tile.offset), writer.text(&tile.stride));
    let order = if tile.column_major { "Column" } else { "Row" };
    format!("{array}, {offset}, {stride}, gl_CooperativeMatrixLayout{order}Major")
}

fn size(writer: &mut Writer, size: u32) -> String {
    if writer.program.options.sizes == Sizes::Literal {
        return size.to_string();
    }
    writer.sizes.insert(size);
    format!("SIZE{size}")
}

fn float(scalar: Scalar, bits: u64) -> String {
    let value = scalar.float(bits);
    // Front ends read literals as doubles, so the digits are those of the double.
    match scalar {
        Scalar::F32 if value.is_finite() => format!("{value:?}"),
        Scalar::F32 => format!("uintBitsToFloat({bits:#x}u)"),
        Scalar::F64 if value.is_finite() => format!("{value:?}lf"),
        _ => format!("{}({})", scalar.glsl_name(), float(Scalar::F32, Scalar::F32.float_bits(value))),
    }
}
