//! How OpenCL C writes what the languages do not share.

use super::image;
use crate::emit::buffers::Buffer;
use crate::emit::{Binding, Code, Dialect, Writer, literal};
use crate::ir::{
    Expr, Fold, Function, Id, Numeric, Place, Space, Standard, Stmt, Storage, Type, Unroll, Update,
    VariableId,
};
use crate::{Launch, Scalar};

pub struct OpenCl;

impl Dialect for OpenCl {
    fn file(&self, writer: &mut Writer, launch: &mut Launch) -> String {
        super::file::write(writer, launch)
    }

    fn function_qualifier(&self, function: &Function) -> &'static str {
        if function.is_kernel() { "kernel " } else { "" }
    }

    /// `private` is always spelt, since what no qualifier means depends on the version of OpenCL C.
    fn space_qualifier(&self, space: Space) -> &'static str {
        match space {
            Space::Private => "private ",
            Space::Local => "local ",
            Space::Global => "global ",
            Space::GlobalReadOnly => "global const ",
            Space::Constant => "constant ",
            Space::Generic => "",
        }
    }

    fn declare_variable(&self, writer: &mut Writer, variable: VariableId, name: &str) -> String {
        let variable = &writer.program[variable];
        let qualifier = match variable.storage {
            Storage::Shared => "local ",
            Storage::Table(_) => "constant ",
            Storage::Volatile => "volatile ",
            _ => "",
        };
        writer.declare(&variable.ty, qualifier, name)
    }

    fn literal(&self, scalar: Scalar, bits: u64) -> String {
        let name = scalar.opencl_name();
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            // -cl-single-precision-constant would narrow a double literal, so there are none.
            _ if scalar.is_float() => match literal::exact_float(scalar.float(bits)) {
                Some(digits) if scalar == Scalar::F32 => format!("{digits}f"),
                Some(digits) => format!("({name}){digits}f"),
                None => format!("as_{name}({})", self.literal(scalar.unsigned(), bits)),
            },
            _ if scalar.bits() < 32 => format!("({name}){}", scalar.integer(bits)),
            _ => literal::integer(scalar, bits, "l"),
        }
    }

    fn vector_literal(&self, writer: &mut Writer, ty: Numeric, components: &[String]) -> Code {
        Binding::Cast.of(format!("({})({})", writer.type_name(&ty.into()), components.join(", ")))
    }

    fn construct(&self, writer: &mut Writer, ty: &Type, whole: &Expr) -> Code {
        match (ty, whole) {
            (Type::Numeric(ty), Expr::Construct(_, parts)) => {
                let parts = writer.list(parts);
                self.vector_literal(writer, *ty, &[parts])
            }
            _ => Binding::Cast.of(format!("({}){}", writer.type_name(ty), self.initialiser(writer, whole))),
        }
    }

    fn initialiser(&self, writer: &mut Writer, value: &Expr) -> String {
        match value {
            Expr::Construct(Type::Array(..) | Type::Record(_), parts) => writer.initialiser_list(parts),
            Expr::Union(_, member, value) => format!("{{.m{member} = {}}}", self.initialiser(writer, value)),
            _ => writer.text(value),
        }
    }

    fn swizzle(
        &self,
        _: &mut Writer,
        vector: Code,
        Numeric { width, .. }: Numeric,
        components: &[u8],
    ) -> Code {
        let half = |first: u8, step: u8| {
            width >= 4 && components.iter().copied().eq((0..width / 2).map(|at| first + at * step))
        };
        let named = [("lo", 0, 1), ("hi", width / 2, 1), ("even", 0, 2), ("odd", 1, 2)];
        let selection = match named.into_iter().find(|&(_, first, step)| half(first, step)) {
            Some((name, ..)) => name.into(),
            None if width <= 4 && components.len() <= 4 => literal::xyzw(components),
            None => components.iter().fold("s".into(), |text, at| format!("{text}{at:x}")),
        };
        Binding::Postfix.of(format!("{}.{selection}", vector.at_least(Binding::Postfix)))
    }

    fn vector_load(&self, writer: &mut Writer, ty: Numeric, operands: &[Expr; 2]) -> Code {
        Binding::Postfix.of(format!("vload{}({})", ty.width, writer.list(operands)))
    }

    fn id(&self, writer: &mut Writer, id: Id) -> String {
        match id {
            Id::Global(axis) => format!("get_global_id({axis})"),
            Id::Local(axis) => format!("get_local_id({axis})"),
            Id::Group(axis) => format!("get_group_id({axis})"),
            Id::LocalSize(axis) => format!("get_local_size({axis})"),
            Id::GroupCount(axis) => format!("get_num_groups({axis})"),
            Id::Index => writer.linear(Id::Local, writer.program.grid.local),
            Id::Subgroup => "get_sub_group_id()".into(),
            Id::Lane => "get_sub_group_local_id()".into(),
        }
    }

    fn id_as_word(&self, writer: &mut Writer, id: Id) -> Code {
        Binding::Cast.of(format!("(uint){}", self.id(writer, id)))
    }

    fn unroll_hint(&self, writer: &mut Writer, unroll: Unroll) -> String {
        let count = if let Unroll::By(count) = unroll { count } else { 1 };
        match writer.program.options.standard >= Standard::V2_0 {
            true => format!("__attribute__((opencl_unroll_hint({count})))"),
            false => format!("#pragma unroll {count}"),
        }
    }

    fn barrier(&self, global: bool) -> &'static str {
        if global {
            "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
        } else {
            "barrier(CLK_LOCAL_MEM_FENCE);"
        }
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
        let (place, value, name) = (writer.place(place).text, writer.text(value), fold.name());
        if !per_subgroup {
            return format!("atomic_{name}(&{place}, {value});");
        }
        writer.extensions.insert("cl_khr_subgroups");
        format!(
            "{{ {ty} part = sub_group_reduce_{name}({value}); if (get_sub_group_local_id() == 0) atomic_{name}(&{place}, part); }}"
        )
    }

    fn update(&self, update: Update, place: &str, operands: &str) -> String {
        let name = match update {
            Update::Fold(fold) => fold.name(),
            Update::Exchange => "xchg",
            Update::CompareExchange => "cmpxchg",
        };
        format!("atomic_{name}(&{place}, {operands})")
    }

    fn load_texel(&self, writer: &mut Writer, image: &Buffer, at: &str) -> String {
        image::load(writer, image, at)
    }

    fn store_texel(&self, writer: &mut Writer, image: &Buffer, at: &str, value: &Expr) -> String {
        image::store(writer, image, at, value)
    }

    fn image_parameter(&self, image: &Buffer, name: &str) -> String {
        image::parameter(image, name)
    }

    fn own_stmt(&self, writer: &mut Writer, stmt: &Stmt) -> String {
        match stmt {
            Stmt::VectorStore(operands) => {
                format!("vstore{}({});", writer.program.numeric_of(&operands[0]).width, writer.list(operands))
            }
            Stmt::GroupCopy { pointers, count, stride } => {
                let copy = match (writer.list(pointers), stride) {
                    (pointers, None) => format!("async_work_group_copy({pointers}, {count}, 0)"),
                    (pointers, Some(stride)) => {
                        format!("async_work_group_strided_copy({pointers}, {count}, {stride}, 0)")
                    }
                };
                format!("{{ event_t done = {copy}; wait_group_events(1, &done); }}")
            }
            Stmt::Print { values, .. } => {
                let program = writer.program;
                let specifiers =
                    values.iter().map(|(conversion, value)| conversion.specifier(program.numeric_of(value)));
                let operands: String =
                    values.iter().map(|(_, value)| format!(", {}", writer.text(value))).collect();
                format!("printf(\"{}\\n\"{operands});", specifiers.collect::<Vec<_>>().join(" "))
            }
            _ => unreachable!("OpenCL C has no {stmt:?}"),
        }
    }
}
