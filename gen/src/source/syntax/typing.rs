//! The type of each expression, from those of its operands.

use std::rc::Rc;

use super::arithmetic::integer;
use super::meaning::{Entity, Facts, Walk};
use super::types::{Object, Space, Type, swizzle};

use super::{Kind, Node, Role, TokenKind};
use crate::Scalar;

impl Walk<'_> {
    pub(super) fn expression(&self, node: Node) -> Facts {
        if node.kind() == Kind::Identifier {
            return self.identifier(node);
        }
        let varies = match node.kind() {
            Kind::Sizeof => false,
            // `array.length()` is a constant, whatever the array.
            Kind::Call => {
                let is_query = (self.grammar().is_query)(node.word());
                is_query || node.child(Role::Arguments).is_some_and(|list| self.any_varies(list))
            }
            // An address may be a constant though what lies there is not.
            Kind::Unary if node.operator() == "&" => false,
            _ => self.any_varies(node),
        };
        Facts { object: self.object(node).unwrap_or_default(), varies, symbol: None }
    }

    fn any_varies(&self, node: Node) -> bool {
        node.children().any(|child| self.meaning.varies(child))
    }

    fn identifier(&self, node: Node) -> Facts {
        if let Some(at) = self.look_up(node.word()) {
            let symbol = &self.meaning.symbols[at];
            let is_variable = matches!(symbol.entity, Entity::Local | Entity::Global);
            let object = if is_variable { symbol.object.clone() } else { Object::default() };
            return Facts { object, varies: symbol.varies, symbol: Some(at) };
        }
        (self.grammar().variable)(node.word()).map_or_else(Facts::default, |(scalar, width)| Facts {
            object: Object::value(Type::Vector(scalar, width)),
            varies: true,
            symbol: None,
        })
    }

    fn object(&self, node: Node) -> Option<Object> {
        let of = |role| node.child(role).map(|child| self.meaning.object(child));
        Some(Object::value(match node.kind() {
            Kind::Literal => self.literal(node)?,
            Kind::Parenthesised if self.may_be_vector_literal(node) => return None,
            Kind::Parenthesised => return Some(self.meaning.object(node.children().next()?).clone()),
            Kind::Subscript => return self.subscript(of(Role::Operand)?),
            Kind::Selection => return self.selection(node, of(Role::Operand)?),
            Kind::Unary if node.operator() == "*" => return of(Role::Operand)?.element(),
            Kind::Unary if node.operator() == "&" => Type::Pointer(Rc::new(of(Role::Operand)?.clone())),
            Kind::Unary if node.operator() != "!" => self.promoted(&of(Role::Operand)?.ty)?,
            Kind::Binary => self.binary(node.operator(), of(Role::Left)?, of(Role::Right)?)?,
            Kind::Cast
                if node.child(Role::Value)?.children().any(|first| self.may_be_vector_literal(first)) =>
            {
                return None;
            }
            Kind::Cast => of(Role::Type)?.ty.clone(),
            Kind::Call => self.call(node.child(Role::Operand)?)?,
            _ => return None,
        }))
    }

    /// The grammar reads `(int2)(a, b).x` as a cast of `(a, b).x`, where OpenCL C selects from a literal.
    fn may_be_vector_literal(&self, node: Node) -> bool {
        let before = self.tree.tokens()[..node.token_range().start].last();
        node.kind() == Kind::Parenthesised
            && node.role() == Role::Operand
            && before.is_some_and(|token| token.is(")"))
    }

    fn literal(&self, node: Node) -> Option<Type> {
        let text = node.tokens().first().filter(|token| token.kind == TokenKind::Number)?.str();
        let scalar = match integer(text) {
            Some((0..=0x7fff_ffff, "")) => Scalar::I32,
            Some((0..=0xffff_ffff, "u" | "U")) => Scalar::U32,
            None if text.strip_suffix('f').is_some_and(|digits| digits.parse::<f32>().is_ok()) => Scalar::F32,
            None if self.grammar().bare_floats_are_single
                && text.contains('.')
                && text.parse::<f32>().is_ok() =>
            {
                Scalar::F32
            }
            _ => return None,
        };
        Some(Type::Vector(scalar, 1))
    }

    fn subscript(&self, base: &Object) -> Option<Object> {
        match base.ty {
            Type::Vector(scalar, 2..) if self.tree.language().facts().indexes_vectors => {
                Some(Object { ty: Type::Vector(scalar, 1), ..*base })
            }
            _ => base.element(),
        }
    }

    fn selection(&self, node: Node, base: &Object) -> Option<Object> {
        let base = if node.operator() == "->" { base.element()? } else { base.clone() };
        let name = node.child(Role::Member)?.word();
        match base.ty {
            Type::Vector(scalar, width) => {
                let lanes = swizzle(self.tree.language(), width, name)?;
                Some(Object { ty: Type::Vector(scalar, lanes.len() as u8), ..base })
            }
            Type::Struct(position) => {
                let (_, member) = self.meaning.members(position).iter().find(|(known, _)| known == name)?;
                Some(Object {
                    ty: member.ty.clone(),
                    space: base.space,
                    read_only: base.read_only || member.read_only,
                })
            }
            _ => None,
        }
    }

    /// After C's integer promotions, which apply to scalars alone.
    fn promoted(&self, ty: &Type) -> Option<Type> {
        match *ty {
            Type::Vector(Scalar::Bool, _) => None,
            Type::Vector(scalar, 1) if self.tree.language().facts().promotes(scalar, 1) => {
                Some(Type::Vector(Scalar::I32, 1))
            }
            Type::Vector(..) | Type::Matrix(_) => Some(ty.clone()),
            _ => None,
        }
    }

    fn binary(&self, operator: &str, left: &Object, right: &Object) -> Option<Type> {
        let is_shift = matches!(operator, "<<" | ">>");
        if !is_shift && !matches!(operator, "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^") {
            return None;
        }
        if let Some(element) = left.element() {
            let is_offset = operator == "+" || right.ty.vector().is_some();
            return (is_offset && element.space != Space::Unknown).then(|| Type::Pointer(Rc::new(element)));
        }
        match (self.promoted(&left.ty)?, self.promoted(&right.ty)?) {
            (left, right) if left == right => Some(left),
            (left @ Type::Vector(..), Type::Vector(_, 1)) if is_shift => Some(left),
            _ if is_shift => None,
            (Type::Vector(a, a_width), Type::Vector(b, b_width)) if a_width.min(b_width) == 1 => {
                let width = a_width.max(b_width);
                let scalar = match (a, b) {
                    _ if a == b => a,
                    (Scalar::I32, Scalar::U32) | (Scalar::U32, Scalar::I32) if width == 1 => Scalar::U32,
                    (Scalar::F32, Scalar::I32 | Scalar::U32) | (Scalar::I32 | Scalar::U32, Scalar::F32)
                        if width == 1 =>
                    {
                        Scalar::F32
                    }
                    _ => return None,
                };
                Some(Type::Vector(scalar, width))
            }
            _ => None,
        }
    }

    fn call(&self, callee: Node) -> Option<Type> {
        if callee.kind() != Kind::Identifier {
            return None;
        }
        match self.meaning.symbol(callee) {
            Some(symbol) if symbol.entity == Entity::Function => Some(symbol.object.ty.clone()),
            _ if self.grammar().constructors => Some(self.named_type(callee.tokens()).ty),
            _ => (self.grammar().result)(callee.word()).map(|(scalar, width)| Type::Vector(scalar, width)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Language;
    use crate::source::syntax::types::{Type, spell};
    use crate::source::syntax::{Kind, Meaning, Tree};

    fn show(ty: &Type, language: Language) -> String {
        match ty {
            Type::Vector(scalar, width) => spell(language, *scalar, *width),
            Type::Pointer(to) => format!("{} {} *", to.space.qualifier(), show(&to.ty, language)),
            other => format!("{other:?}"),
        }
    }

    /// The type of each expression that is a statement.
    fn types(language: Language, source: &str) -> Vec<String> {
        let tree = Tree::parse(source.as_bytes(), language, "");
        let meaning = Meaning::of(&tree);
        let statements = tree.nodes().filter(|node| node.is_child_of(Kind::ExpressionStatement));
        statements.map(|node| show(meaning.ty(node), language)).collect()
    }

    #[test]
    fn opencl_expressions_have_types() {
        let source = "typedef struct { short4 v; } S; void f(global S *s, uchar c, uint u) { local float a[2][2]; \
                      s->v.hi; c + c; c + u; &s[1].v; a[0] + 1; (int2)(u, u).x; u + get_global_id(0); }";
        assert_eq!(
            types(Language::OpenCl, source),
            ["short2", "int", "uint", "global short4 *", "local float *", "Unknown", "Unknown"]
        );
    }

    #[test]
    fn inner_names_hide_outer_ones_until_their_scope_ends() {
        let source =
            "buffer B { uint x[]; }; void main() { x[0]; for (vec2 x;;) { x; int x = 1; x; } x[0]; }";
        assert_eq!(types(Language::Glsl, source), ["uint", "vec2", "int", "uint"]);
    }

    #[test]
    fn a_type_that_depends_on_the_compiler_is_unknown() {
        let source = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\nvoid f(real r, float s) { r; s; }";
        assert_eq!(types(Language::OpenCl, source), ["Unknown", "float"]);
    }

    #[test]
    fn a_matrix_is_known_unless_it_can_be_specialized() {
        let source = "const int N = 2 * 4; layout(constant_id = 0) const int S = 8; void main() { \
                      coopmat<int, gl_ScopeSubgroup, N, 8, gl_MatrixUseB> a; coopmat<int, 3, S, 8, 1> b; a; b; }";
        assert_eq!(
            types(Language::Glsl, source),
            ["Matrix(Matrix { scalar: I32, scope: 3, rows: 8, columns: 8, usage: 1 })", "Unknown"]
        );
    }
}
