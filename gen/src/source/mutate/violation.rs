//! Proves that a source breaks a rule. It finds only what follows from types that are known, so
//! finding nothing says nothing.

use itertools::Itertools;

use super::parent::standard;
use super::rule::{self, Rule};
use crate::source::syntax::types::{Matrix, Object, Space, Type, swizzle};
use crate::source::syntax::{Entity, Kind, Meaning, Node, Role, Tree, first_unbalanced, preprocess};
use crate::{Case, Scalar};

/// The first violation of a wanted rule, with its offset. `expected` is the rule that the mutator aimed at.
pub(crate) fn find(case: &Case, expected: Rule, is_wanted: &dyn Fn(Rule) -> bool) -> Option<(Rule, usize)> {
    if expected == rule::UNBALANCED {
        let tokens = preprocess(&case.source, &case.launch.options).tokens;
        return Some((expected, tokens[first_unbalanced(&tokens)?].span.start));
    }
    let tree = Tree::of(case);
    let lacks_generic = standard(&case.launch.options).is_some_and(|version| version.starts_with("CL1."));
    let checker = Checker { tree: &tree, meaning: Meaning::of(&tree), lacks_generic };
    let items = tree.root().children().filter(|item| tree.is_certain(item.span()));
    let mut nodes = items.flat_map(|item| item.subtree().map(move |node| (item, node)));
    nodes.find_map(|(item, node)| {
        Some((checker.check(item, node).filter(|&rule| is_wanted(rule))?, node.span().start))
    })
}

/// The arguments of a call or an OpenCL vector literal.
pub(crate) fn arguments(node: Node) -> Option<Vec<Node>> {
    if node.kind() == Kind::Call {
        return Some(node.child(Role::Arguments)?.children().collect());
    }
    let list = node.child(Role::Value).filter(|list| list.kind() == Kind::Parenthesised)?;
    let rests = std::iter::successors(list.children().next(), |rest| {
        rest.child(Role::Right).filter(|_| rest.kind() == Kind::Comma)
    });
    rests.map(|rest| if rest.kind() == Kind::Comma { rest.child(Role::Left) } else { Some(rest) }).collect()
}

struct Checker<'t> {
    tree: &'t Tree<'t>,
    meaning: Meaning,
    /// Whether an unqualified pointer is certainly a private one.
    lacks_generic: bool,
}

impl Checker<'_> {
    fn has_constructors(&self) -> bool {
        self.tree.language().grammar().constructors
    }

    fn check(&self, item: Node, node: Node) -> Option<Rule> {
        let of = |role| node.child(role).map(|child| self.meaning.object(child));
        match node.kind() {
            Kind::InitDeclarator => self.flow(&self.meaning.declared_by(node)?.ty, of(Role::Value)?),
            Kind::Return => {
                let result = self.meaning.declared_by(item.child(Role::Declarator)?)?;
                self.flow(&result.ty, self.meaning.object(node.children().next()?))
            }
            Kind::Assignment => self.write(node.child(Role::Left)?).or_else(|| match node.operator() {
                "=" => self.flow(&of(Role::Left)?.ty, of(Role::Right)?),
                operator => {
                    self.binary(operator.trim_end_matches('='), &of(Role::Left)?.ty, &of(Role::Right)?.ty)
                }
            }),
            Kind::Update => self.write(node.child(Role::Operand)?),
            Kind::Binary => self.binary(node.operator(), &of(Role::Left)?.ty, &of(Role::Right)?.ty),
            Kind::Selection if node.role() != Role::Operand || !node.is_child_of(Kind::Call) => {
                self.selection(node)
            }
            Kind::Cast if !self.has_constructors() => self.cast(node),
            Kind::Call => self.call(node),
            _ => None,
        }
    }

    /// An assignment, or what is done as if by one.
    fn flow(&self, target: &Type, value: &Object) -> Option<Rule> {
        match (target, &value.ty) {
            (Type::Pointer(to), _) => self.pointer(to, &value.element()?),
            (&Type::Vector(scalar, to), &Type::Vector(_, from)) => {
                let is_widening = !self.has_constructors() && (from == 1 || scalar == Scalar::Bool);
                (to != from && !is_widening).then_some(rule::VECTOR_WIDTH)
            }
            (Type::Matrix(_), Type::Matrix(_) | Type::Vector(..)) | (Type::Vector(..), Type::Matrix(_)) => {
                (*target != value.ty).then_some(rule::COOPMAT_MISMATCH)
            }
            _ => None,
        }
    }

    fn pointer(&self, to: &Object, from: &Object) -> Option<Rule> {
        let is_simple = |ty: &Type| matches!(ty, Type::Vector(..) | Type::Struct(_));
        if !is_simple(&from.ty) {
            return None;
        }
        let narrows = from.space == Space::Unnamed
            && !matches!(to.space, Space::Unknown | Space::Unnamed | Space::Private);
        if narrows || self.are_disjoint(to.space, from.space) {
            return Some(rule::ADDRESS_SPACE);
        }
        let drops_const = from.read_only && !to.read_only && from.space != Space::Constant;
        (is_simple(&to.ty) && (to.ty != from.ty || drops_const)).then_some(rule::INCOMPATIBLE_POINTER)
    }

    fn are_disjoint(&self, a: Space, b: Space) -> bool {
        match (a, b) {
            (Space::Unknown, _) | (_, Space::Unknown) => false,
            (Space::Unnamed, other) | (other, Space::Unnamed) => {
                other == Space::Constant
                    || (self.lacks_generic && matches!(other, Space::Global | Space::Local))
            }
            _ => a != b,
        }
    }

    fn binary(&self, operator: &str, left: &Type, right: &Type) -> Option<Rule> {
        let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/");
        match (left, right) {
            (Type::Vector(_, a @ 2..), Type::Vector(_, b @ 2..)) => {
                (a != b && !matches!(operator, "<<" | ">>")).then_some(rule::VECTOR_WIDTH)
            }
            (Type::Matrix(a), Type::Matrix(b)) => (is_arithmetic && a != b).then_some(rule::COOPMAT_MISMATCH),
            (Type::Matrix(matrix), &Type::Vector(scalar, width))
            | (&Type::Vector(scalar, width), Type::Matrix(matrix)) => {
                // A scalar that converts implicitly may be said to match.
                let cannot_convert =
                    scalar.bits() > matrix.scalar.bits() || (scalar.is_float() && !matrix.scalar.is_float());
                (is_arithmetic && (operator != "*" || width > 1 || cannot_convert))
                    .then_some(rule::COOPMAT_MISMATCH)
            }
            _ => None,
        }
    }

    fn write(&self, target: Node) -> Option<Rule> {
        let object = self.meaning.object(target);
        if object.ty != Type::Unknown && (object.read_only || object.space == Space::Constant) {
            return Some(rule::WRITE_TO_CONST);
        }
        let (_, width) = self.meaning.ty(target.child(Role::Operand)?).vector()?;
        let lanes = swizzle(self.tree.language(), width, target.child(Role::Member)?.word())?;
        (!lanes.iter().all_unique()).then_some(rule::INVALID_SWIZZLE)
    }

    fn selection(&self, node: Node) -> Option<Rule> {
        let base = self.meaning.object(node.child(Role::Operand)?);
        let base = if node.operator() == "->" { base.element()?.ty } else { base.ty.clone() };
        let name = node.child(Role::Member)?.word();
        match base {
            Type::Vector(_, width) => {
                swizzle(self.tree.language(), width, name).is_none().then_some(rule::INVALID_SWIZZLE)
            }
            Type::Struct(position) => self
                .meaning
                .members(position)
                .iter()
                .all(|(known, _)| known != name)
                .then_some(rule::UNKNOWN_MEMBER),
            _ => None,
        }
    }

    fn cast(&self, node: Node) -> Option<Rule> {
        match self.meaning.ty(node) {
            Type::Pointer(to) => {
                let from = self.meaning.object(node.child(Role::Value)?).element()?;
                (from.ty != Type::Unknown && self.are_disjoint(to.space, from.space))
                    .then_some(rule::ADDRESS_SPACE)
            }
            &Type::Vector(_, width @ 2..) if self.tree.language().grammar().vector_operators => {
                self.vector_parts(width, &arguments(node)?)
            }
            _ => None,
        }
    }

    /// OpenCL C wants exactly enough components; GLSL lets the last argument have some to spare.
    fn vector_parts(&self, width: u8, parts: &[Node]) -> Option<Rule> {
        let width = usize::from(width);
        if parts.len() > width || parts.is_empty() {
            return Some(rule::CONSTRUCTOR_ARITY);
        }
        let sizes: Vec<usize> = parts
            .iter()
            .map(|&part| Some(self.meaning.ty(part).vector()?.1.into()))
            .collect::<Option<_>>()?;
        let total: usize = sizes.iter().sum();
        let spare = if self.has_constructors() { sizes[sizes.len() - 1] - 1 } else { 0 };
        (total != 1 && !(width..=width + spare).contains(&total)).then_some(rule::CONSTRUCTOR_ARITY)
    }

    fn call(&self, node: Node) -> Option<Rule> {
        let given = arguments(node)?;
        let symbol = self.meaning.symbol(node.child(Role::Operand)?);
        if let Some(function) = symbol.filter(|symbol| symbol.entity == Entity::Function) {
            return self.function_call(self.tree.node(function.declarator), &given);
        }
        match *self.meaning.ty(node) {
            Type::Vector(_, width) if !self.tree.language().grammar().vector_operators => {
                let is_built_in = self.meaning.symbols.iter().all(|symbol| symbol.name != node.word());
                (is_built_in && given.len() != usize::from(width)).then_some(rule::CONSTRUCTOR_ARITY)
            }
            _ if !self.has_constructors() => None,
            Type::Vector(_, width) => self.vector_parts(width, &given),
            Type::Struct(position) => {
                (self.meaning.members(position).len() != given.len()).then_some(rule::CONSTRUCTOR_ARITY)
            }
            Type::Matrix(to) => match *self.meaning.ty(*given.first()?) {
                Type::Matrix(from) => {
                    (to != Matrix { scalar: to.scalar, ..from }).then_some(rule::COOPMAT_MISMATCH)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn function_call(&self, declarator: Node, given: &[Node]) -> Option<Rule> {
        let list = declarator.declarators().find_map(|part| part.child(Role::Parameters))?;
        let parameters = list
            .children()
            .filter(|parameter| parameter.tokens().len() > 1 || parameter.word() != "void")
            .collect_vec();
        let is_prototype =
            self.tree.language().grammar().always_prototypes || list.children().next().is_some();
        if !is_prototype
            || !self.tree.is_certain(declarator.span())
            || parameters.iter().any(|part| part.kind() != Kind::Parameter)
        {
            return None;
        }
        if parameters.len() != given.len() {
            return Some(rule::CALL_ARITY);
        }
        let mut pairs = parameters.iter().zip(given);
        pairs.find_map(|(&parameter, &argument)| {
            self.flow(self.meaning.ty(parameter), self.meaning.object(argument))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;
    use crate::source::mutate::testing::{glsl, opencl};
    use crate::{Capabilities, Config, bytes_of_seed, generate};

    fn broken(case: &Case) -> &'static str {
        find(case, rule::VECTOR_WIDTH, &|_| true).map_or("", |(rule, _)| rule.name)
    }

    #[test]
    fn no_seed_breaks_a_rule() {
        for (name, seed) in crate::corpus::seeds() {
            assert_eq!(broken(&seed), "", "{name}");
        }
    }

    #[test]
    fn generated_kernels_parse_and_break_no_rule() {
        for (seed, language) in (0..24).zip([Language::OpenCl, Language::Glsl].into_iter().cycle()) {
            let config = Config { bodies: 1, ..Config::new(language, Capabilities::typical(language)) };
            let case = generate(&bytes_of_seed(seed), &config).lower().case;
            assert!(Tree::of(&case).is_certain(0..case.source.len()), "{}", case.source);
            assert_eq!(broken(&case), "", "{}", case.source);
        }
    }

    #[test]
    fn an_unqualified_pointer_is_judged_only_where_the_version_says_what_it_is() {
        let mut case = opencl("void f(global int *g) { int *p = g; }");
        for (options, rule) in [("", ""), ("-cl-std=CL2.0", ""), ("-cl-std=CL1.2", "address-space-mismatch")]
        {
            case.launch.options = options.into();
            assert_eq!(broken(&case), rule, "{options}");
        }
        assert_eq!(broken(&opencl("void f(constant int *c) { int *p = c; }")), "address-space-mismatch");
    }

    #[test]
    fn each_language_counts_components_in_its_own_way() {
        assert_eq!(broken(&opencl("void f(int4 v) { (int3)(v.xy, v.zw); }")), "constructor-arity");
        assert_eq!(broken(&glsl("void f(ivec4 v) { ivec3(v.xy, v.zw); }")), "");
        assert_eq!(broken(&glsl("void f(ivec4 v) { ivec2(v.xy, 1); }")), "constructor-arity");
        assert_eq!(broken(&opencl("void f(int4 v) { v = 1; }")), "");
        assert_eq!(broken(&glsl("void f(ivec4 v) { v = 1; }")), "vector-width-mismatch");
    }

    #[test]
    fn a_call_that_another_overload_may_take_is_not_judged() {
        assert_eq!(broken(&glsl("void g(int a) {} void f() { g(1, 2); }")), "call-arity");
        assert_eq!(broken(&glsl("void g(int a, int b) {} void g(int a) {} void f() { g(1, 2); }")), "");
        assert_eq!(broken(&glsl("void max(int a) {} void f() { max(1, 2); }")), "");
    }
}
