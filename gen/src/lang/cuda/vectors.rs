//! Vectors. CUDA's are plain structs, with no operators and no swizzles, so a small function stands
//! for each, as in most people's code.

use itertools::Itertools;

use crate::Scalar;
use crate::emit::{Binding, Code, Writer, literal};
use crate::ir::{Expr, Numeric, Place};

/// The names of a helper's parameters.
pub const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

/// What the names of a type's vectors start with.
pub fn stem(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I64 => "longlong",
        Scalar::U64 => "ulonglong",
        _ => scalar.opencl_name(),
    }
}

pub fn type_name(scalar: Scalar, width: u8) -> String {
    if width == 1 { scalar.cuda_name().into() } else { word(Numeric::vector(scalar, width)) }
}

/// A type's name as one word, for the name of a helper.
pub fn word(ty: Numeric) -> String {
    if ty.is_scalar() { stem(ty.scalar).into() } else { format!("{}{}", stem(ty.scalar), ty.width) }
}

/// Declares the vectors of halves that a source uses and CUDA lacks.
pub fn missing_types(source: &str) -> String {
    let declaration = |(width, alignment): (u8, &str)| {
        let names = (0..width).map(|at| literal::xyzw(&[at])).join(", ");
        let parameters = (0..width).map(|at| format!("__half {}", literal::xyzw(&[at]))).join(", ");
        let (ty, members) = (format!("half{width}"), format!("__half {names};"));
        let maker = format!("{ty} make_{ty}({parameters}) {{ return {ty}{{{names}}}; }}");
        source.contains(&ty).then(|| format!("struct {alignment}{ty} {{ {members} }};\n{HELPER}{maker}\n"))
    };
    [(3, ""), (4, "__align__(8) ")].into_iter().filter_map(declaration).collect()
}

const HELPER: &str = "inline __device__ ";

/// Calls a helper, which is defined if this is its first use. `parameters` are types.
pub fn call(
    writer: &mut Writer,
    (result, name, parameters): (&str, &str, &[String]),
    arguments: &str,
    body: impl FnOnce(&mut Writer),
) -> Code {
    let declare =
        |(ty, name): (&String, &str)| format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " });
    let parameters = parameters.iter().zip(PARAMETERS).map(declare).join(", ");
    writer.helper(format!("{HELPER}{result} {name}({parameters})"), body);
    Binding::Postfix.of(format!("{name}({arguments})"))
}

/// The same for one that only returns a value.
fn call_giving(
    writer: &mut Writer,
    (result, name, parameters): (Numeric, &str, &[String]),
    arguments: &str,
    components: &[String],
) -> Code {
    let value = make(result, components).text;
    call(writer, (&name_of(result), name, parameters), arguments, |writer| {
        writer.line(format!("return {value};"))
    })
}

pub fn name_of(ty: Numeric) -> String {
    type_name(ty.scalar, ty.width)
}

/// A component of a named value. A scalar stands for all.
pub fn component(value: &str, ty: Numeric, at: u8) -> String {
    if ty.is_scalar() { value.into() } else { format!("{value}.{}", literal::xyzw(&[at])) }
}

/// A value from its components, or from one that fills it.
pub fn make(ty: Numeric, components: &[String]) -> Code {
    let all = components.iter().cycle().take(ty.components()).join(", ");
    match (ty.scalar, ty.width) {
        (_, 1) => Binding::Operator.of(all),
        (Scalar::F16, 2) => Binding::Postfix.of(format!("__halves2half2({all})")),
        _ => Binding::Postfix.of(format!("make_{}({all})", word(ty))),
    }
}

pub fn construct(writer: &mut Writer, ty: Numeric, parts: &[Expr]) -> Code {
    let types: Vec<_> = parts.iter().map(|part| writer.program.numeric_of(part)).collect();
    let texts: Vec<_> = parts.iter().map(|part| writer.text(part)).collect();
    if parts.len() == ty.components() {
        return make(ty, &texts);
    }
    let of_part =
        |(&part, name): (&Numeric, &'static str)| (0..part.width).map(move |at| component(name, part, at));
    let components: Vec<_> = types.iter().zip(PARAMETERS).flat_map(of_part).collect();
    let name = format!("{}_from_{}", word(ty), types.iter().map(|part| part.width).join("_"));
    let parameters: Vec<_> = types.into_iter().map(name_of).collect();
    call_giving(writer, (ty, &name, &parameters), &texts.join(", "), &components)
}

pub fn swizzle(writer: &mut Writer, vector: Code, ty: Numeric, components: &[u8]) -> Code {
    let (vector, result) =
        (vector.at_least(Binding::Postfix), Numeric::vector(ty.scalar, components.len() as u8));
    let of = |value: &str| components.iter().map(|&at| component(value, ty, at)).collect::<Vec<_>>();
    match components {
        [only] => Binding::Postfix.of(component(&vector, ty, *only)),
        _ if vector.chars().all(|letter| letter.is_ascii_alphanumeric()) => make(result, &of(&vector)),
        _ => {
            let name = format!("{}_of_{}", literal::xyzw(components), word(ty));
            call_giving(writer, (result, &name, &[name_of(ty)]), &vector, &of("a"))
        }
    }
}

/// Assigns to several components of the vector at `place`.
pub fn set(writer: &mut Writer, place: &Place, components: &[u8], value: &Expr) -> String {
    let ty = writer.program.type_of_place(place).numeric().expect("only a vector has components");
    let from = writer.program.numeric_of(value);
    let name = format!("set_{}_of_{}", literal::xyzw(components), word(ty));
    let arguments = format!("&{}, {}", writer.place(place).at_least(Binding::Cast), writer.text(value));
    let body = |writer: &mut Writer| {
        for (&to, at) in components.iter().zip(0..) {
            writer.line(format!("a->{} = {};", literal::xyzw(&[to]), component("b", from, at)));
        }
    };
    call(writer, ("void", &name, &[name_of(ty) + " *", name_of(from)]), &arguments, body).text
}

/// OpenCL's `vloadN`: neighbouring scalars, which a compiler may load at once.
pub fn load(writer: &mut Writer, ty: Numeric, operands: &[Expr]) -> Code {
    let components: Vec<_> = (0..ty.width).map(|at| format!("b[a * {} + {at}]", ty.width)).collect();
    let parameters = ["unsigned".into(), format!("const {} *", ty.scalar.cuda_name())];
    let arguments = writer.list(operands);
    call_giving(writer, (ty, &format!("load_{}", word(ty)), &parameters), &arguments, &components)
}

pub fn store(writer: &mut Writer, operands: &[Expr]) -> Code {
    let (ty, arguments) = (writer.program.numeric_of(&operands[0]), writer.list(operands));
    let parameters = [name_of(ty), "unsigned".into(), format!("{} *", ty.scalar.cuda_name())];
    call(writer, ("void", &format!("store_{}", word(ty)), &parameters), &arguments, |writer| {
        for at in 0..ty.width {
            writer.line(format!("c[b * {} + {at}] = {};", ty.width, component("a", ty, at)));
        }
    })
}
