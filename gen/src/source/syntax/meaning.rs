//! Scopes: what each name refers to, and what each declaration declares. One pass, without
//! recursion. A name whose declaration is in doubt has an unknown type.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::arithmetic::evaluate;
use super::types::{Matrix, Object, Space, Type};
use super::words::vector;
use super::{Grammar, Kind, Node, Role, Token, Tree};
use crate::Part;

/// Types of more pointers and arrays than this are unknown, which keeps them shallow.
const MAX_DERIVATIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity {
    /// A variable or parameter of a function.
    Local,
    Global,
    /// Its object is what it returns.
    Function,
    Type,
}

pub struct Symbol {
    pub name: String,
    pub entity: Entity,
    pub object: Object,
    /// The index of the node that declares it.
    pub declarator: usize,
    /// Whether it is certainly not a constant expression.
    pub varies: bool,
    /// The tokens over which it is in scope.
    scope: Range<usize>,
    value: Option<u32>,
}

/// What is known of one node.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub object: Object,
    pub varies: bool,
    pub symbol: Option<usize>,
}

pub struct Meaning {
    pub symbols: Vec<Symbol>,
    structs: Vec<Vec<(String, Object)>>,
    facts: Vec<Facts>,
}

impl Meaning {
    pub fn of(tree: &Tree) -> Meaning {
        let facts = vec![Facts::default(); tree.nodes().count()];
        let meaning = Meaning { symbols: Vec::new(), structs: Vec::new(), facts };
        let mut walk = Walk { tree, meaning, names: HashMap::new(), scopes: Vec::new(), certain: true };
        let mut open: Vec<Node> = Vec::new();
        for node in tree.nodes() {
            while let Some(done) = open.pop_if(|last| node.parent() != Some(*last)) {
                walk.leave(done);
            }
            walk.enter(node);
            open.push(node);
        }
        open.into_iter().rev().for_each(|node| walk.leave(node));
        walk.meaning
    }

    /// The object that an expression denotes, that a type names, or that a parameter declares.
    pub fn object(&self, node: Node) -> &Object {
        &self.facts[node.index()].object
    }

    pub fn ty(&self, node: Node) -> &Type {
        &self.object(node).ty
    }

    /// Whether an expression is certainly not a constant one.
    pub fn varies(&self, node: Node) -> bool {
        self.facts[node.index()].varies
    }

    /// What a name in an expression refers to. An overloaded function's refers to nothing.
    pub fn symbol(&self, node: Node) -> Option<&Symbol> {
        Some(&self.symbols[self.facts[node.index()].symbol?])
    }

    /// The object that a declarator declares.
    pub fn declared_by(&self, declarator: Node) -> Option<&Object> {
        let symbol = self.symbols.get(self.facts[declarator.index()].symbol?)?;
        Some(&symbol.object)
    }

    pub fn members(&self, position: usize) -> &[(String, Object)] {
        &self.structs[position]
    }

    /// The names that are in scope and not hidden, just before the token at `position`.
    pub fn visible(&self, position: usize) -> Vec<&Symbol> {
        use itertools::Itertools;
        let in_scope = self.symbols.iter().rev().filter(|symbol| symbol.scope.contains(&position));
        in_scope.unique_by(|symbol| &symbol.name).collect()
    }
}

pub(super) struct Walk<'t> {
    pub tree: &'t Tree<'t>,
    pub meaning: Meaning,
    /// The symbols in scope under each name, the innermost last. A tag's name is `struct NAME`.
    names: HashMap<String, Vec<usize>>,
    /// The symbols of each open scope but the file's.
    scopes: Vec<Vec<usize>>,
    /// Whether the present item is free of doubt.
    certain: bool,
}

fn opens_scope(node: Node) -> bool {
    match node.kind() {
        Kind::Block | Kind::Loop | Kind::Function => true,
        Kind::Parameters => {
            let owner = node.ancestors().take(MAX_DERIVATIONS).find(|owner| owner.role() != Role::Declarator);
            owner.is_none_or(|owner| owner.kind() != Kind::Function)
        }
        _ => false,
    }
}

/// Whether `node` is the outermost declarator of one name.
fn declares(node: Node) -> bool {
    let owners = [Kind::Declaration, Kind::Typedef, Kind::Parameter, Kind::Function];
    node.role() == Role::Declarator && owners.into_iter().any(|owner| node.is_child_of(owner))
}

impl<'t> Walk<'t> {
    pub fn grammar(&self) -> &'static Grammar {
        self.tree.language().grammar()
    }

    fn enter(&mut self, node: Node<'t>) {
        if node.is_child_of(Kind::Root) {
            self.certain = self.tree.is_certain(node.span());
        }
        if opens_scope(node) {
            self.scopes.push(Vec::new());
        }

        if declares(node)
            && !(self.grammar().scope_follows_initialiser && node.kind() == Kind::InitDeclarator)
        {
            self.declare(node);
        }
    }

    fn leave(&mut self, node: Node<'t>) {
        let object = match node.kind() {
            Kind::InitDeclarator => return self.initialise(node),
            Kind::TypeName if node.role() == Role::Type => self.named_type(node.tokens()),
            Kind::Struct => self.structure(node),
            Kind::TypeDescriptor | Kind::Parameter => self.declared(node, node.child(Role::Declarator)),
            Kind::Enumerator => return self.add(node.word(), Entity::Global, Object::default(), node),
            kind if kind.is_expression() && node.role() != Role::Declarator => {
                self.meaning.facts[node.index()] = self.expression(node);
                return;
            }
            _ => Object::default(),
        };
        self.meaning.facts[node.index()].object = object;
        for at in opens_scope(node).then(|| self.scopes.pop()).flatten().unwrap_or_default() {
            let symbol = &mut self.meaning.symbols[at];
            symbol.scope.end = node.token_range().end;
            self.names.get_mut(&symbol.name).and_then(Vec::pop);
        }
    }

    fn add(&mut self, name: &str, entity: Entity, object: Object, declarator: Node) {
        let at = self.meaning.symbols.len();
        let is_variable =
            matches!(entity, Entity::Local | Entity::Global) && declarator.kind() != Kind::Enumerator;
        self.meaning.symbols.push(Symbol {
            name: name.into(),
            entity,
            varies: self.certain && is_variable && !object.read_only && object.space != Space::Constant,
            object: if self.certain { object } else { Object::default() },
            declarator: declarator.index(),
            scope: declarator.token_range().end..usize::MAX,
            value: None,
        });
        self.meaning.facts[declarator.index()].symbol = Some(at);
        self.names.entry(name.into()).or_default().push(at);
        if let Some(scope) = self.scopes.last_mut().filter(|_| !declarator.is_child_of(Kind::Function)) {
            scope.push(at);
        }
    }

    fn declare(&mut self, declarator: Node) {
        let (Some(owner), Some(name)) = (declarator.parent(), declarator.subtree().find(is_name)) else {
            return;
        };
        let entity = match owner.kind() {
            Kind::Typedef => Entity::Type,
            _ if declarator.declarators().any(|part| part.kind() == Kind::FunctionDeclarator) => {
                Entity::Function
            }
            _ if self.scopes.is_empty() => Entity::Global,
            _ => Entity::Local,
        };
        let mut object = self.declared(owner, Some(declarator));
        object.space = match (entity, object.space) {
            (Entity::Local, Space::Unnamed) if !has_qualifier(owner, &["static", "extern"]) => Space::Private,
            (Entity::Local | Entity::Global, Space::Unnamed) => Space::Unknown,
            (_, space) => space,
        };
        self.add(name.word(), entity, object, declarator);
        if let Some(symbol) = self.meaning.symbols.last_mut() {
            symbol.varies |= self.certain && owner.kind() == Kind::Parameter;
        }
    }

    fn initialise(&mut self, declarator: Node) {
        if self.grammar().scope_follows_initialiser && declares(declarator) {
            self.declare(declarator);
        }
        let symbol = self.meaning.facts[declarator.index()].symbol.filter(|_| self.certain);
        let (Some(at), Some(value), Some(owner)) =
            (symbol, declarator.child(Role::Value), declarator.parent())
        else {
            return;
        };
        let is_integer = self.meaning.symbols[at]
            .object
            .ty
            .vector()
            .is_some_and(|(scalar, _)| scalar.is_integer() && scalar.bits() == 32);
        let is_fixed = is_integer && has_qualifier(owner, &["const"]) && !has_qualifier(owner, &["layout"]);
        self.meaning.symbols[at].value = is_fixed.then(|| self.constant(value.tokens())).flatten();
        self.meaning.symbols[at].varies |= self.meaning.varies(value);
    }

    /// The object that `declarator` makes of the specifiers of `owner`.
    fn declared(&self, owner: Node, declarator: Option<Node>) -> Object {
        let base = owner.child(Role::Type).map(|ty| self.meaning.object(ty).clone());
        let mut object = qualified(base.unwrap_or_default(), owner);
        for (depth, part) in declarator.into_iter().flat_map(Node::declarators).enumerate() {
            object = match part.kind() {
                _ if depth > MAX_DERIVATIONS => return Object::default(),
                Kind::PointerDeclarator => qualified(unqualified(Type::Pointer(Rc::new(object))), part),
                Kind::ArrayDeclarator => Object { ty: Type::Array(Rc::new(object.ty)), ..object },
                Kind::Other => return Object::default(),
                _ => object,
            };
        }
        let is_derived = |ty: &Type| matches!(ty, Type::Pointer(_) | Type::Array(_));
        match (owner.kind(), &object.ty) {
            (Kind::Parameter, Type::Array(_)) if self.tree.language().facts().has(Part::Pointer) => {
                Object::default()
            }
            (Kind::Typedef, Type::Array(_)) => Object::default(),
            (Kind::Typedef, Type::Pointer(pointee)) if is_derived(&pointee.ty) => Object::default(),
            _ => object,
        }
    }

    /// The symbol that a name refers to here, unless it may be one of several functions.
    pub fn look_up(&self, name: &str) -> Option<usize> {
        let candidates = self.names.get(name)?;
        let &at = candidates.last()?;
        let overloaded = || candidates.len() > 1 || (self.grammar().may_overload)(name);
        (self.meaning.symbols[at].entity != Entity::Function || !overloaded()).then_some(at)
    }

    fn defined_type(&self, name: &str) -> Object {
        let symbol = self.look_up(name).map(|at| &self.meaning.symbols[at]);
        symbol
            .filter(|symbol| symbol.entity == Entity::Type)
            .map(|symbol| symbol.object.clone())
            .unwrap_or_default()
    }

    pub fn named_type(&self, tokens: &[Token]) -> Object {
        let words: Vec<_> = tokens.iter().map(Token::str).collect();
        let builtin = match words[..] {
            [name] if name != "unsigned" => vector(self.tree.language(), name),
            ["coopmat", "<", .., ">"] => {
                return unqualified(self.matrix(&tokens[2..tokens.len() - 1]).unwrap_or_default());
            }
            _ => (self.grammar().compound)(&words).map(|scalar| (scalar, 1)),
        };
        match (builtin, &words[..]) {
            (Some((scalar, width)), _) => unqualified(Type::Vector(scalar, width)),
            (None, [name]) => self.defined_type(name),
            _ => Object::default(),
        }
    }

    fn matrix(&self, parameters: &[Token]) -> Option<Type> {
        let [[component], scope, rows, columns, usage] =
            Vec::from_iter(parameters.split(|token| token.is(",")))[..]
        else {
            return None;
        };
        let (scalar, 1) = vector(self.tree.language(), component.str())? else { return None };
        let [scope, rows, columns, usage] = [scope, rows, columns, usage].map(|tokens| self.constant(tokens));
        let usage = usage.filter(|&usage| usage < 3)?;
        Some(Type::Matrix(Matrix { scalar, scope: scope?, rows: rows?, columns: columns?, usage }))
    }

    fn constant(&self, tokens: &[Token]) -> Option<u32> {
        evaluate(tokens, &|name| match name {
            "gl_ScopeWorkgroup" => Some(Matrix::WORKGROUP),
            "gl_ScopeSubgroup" => Some(Matrix::SUBGROUP),
            _ => match Matrix::USES.iter().position(|&usage| usage == name) {
                Some(usage) => Some(usage as u32),
                None => self.meaning.symbols[self.look_up(name)?].value,
            },
        })
    }

    fn structure(&mut self, node: Node) -> Object {
        let prefix = if self.grammar().tags_are_types { "" } else { "struct " };
        let tag = node.child(Role::Name).map(|name| format!("{prefix}{}", name.word()));
        let Some(body) = node.child(Role::Body) else { return self.defined_type(&tag.unwrap_or_default()) };

        let is_block = self.tree.language().facts().buffer_blocks && node.word() != "struct";
        let heading = &node.tokens()[..body.token_range().start - node.token_range().start];
        let has = |word| heading.iter().any(|token| token.is(word));
        let (read_only, write_only) = (has("readonly") || has("uniform"), has("writeonly"));
        let is_anonymous_block =
            is_block && node.parent().is_some_and(|owner| owner.child(Role::Declarator).is_none());

        let mut members = Vec::new();
        let mut complete = self.certain;
        for member in body.children() {
            // A bit-field is promoted otherwise than its type is.
            complete &=
                member.child(Role::Declarator).is_some() && !member.tokens().iter().any(|it| it.is(":"));
            for declarator in member.children().filter(|child| child.role() == Role::Declarator) {
                let name = declarator.subtree().find(is_name).map_or("", Node::word);
                let mut object =
                    if write_only { Object::default() } else { self.declared(member, Some(declarator)) };
                object.read_only |= read_only;
                if is_anonymous_block {
                    self.add(name, Entity::Global, object.clone(), declarator);
                    self.meaning
                        .symbols
                        .last_mut()
                        .into_iter()
                        .for_each(|symbol| symbol.varies = self.certain);
                }
                members.push((name.into(), object));
            }
        }
        self.meaning.structs.push(members);
        let object =
            unqualified(if complete { Type::Struct(self.meaning.structs.len() - 1) } else { Type::Unknown });
        if let Some(tag) = tag.filter(|_| !is_block) {
            self.add(&tag, Entity::Type, object.clone(), node);
        }
        object
    }
}

fn is_name(node: &Node) -> bool {
    matches!(node.kind(), Kind::Identifier | Kind::MemberName | Kind::TypeName)
}

fn unqualified(ty: Type) -> Object {
    Object { ty, space: Space::Unnamed, read_only: false }
}

/// The words of the qualifiers that stand before the first declarator of `owner`.
fn qualifiers<'t>(owner: Node<'t>) -> impl Iterator<Item = &'t str> {
    let specifiers = owner.children().take_while(|child| child.role() != Role::Declarator);
    specifiers.filter(|child| child.kind() == Kind::Qualifier).flat_map(Node::tokens).map(Token::str)
}

fn has_qualifier(owner: Node, words: &[&str]) -> bool {
    qualifiers(owner).any(|word| words.contains(&word))
}

fn qualified(mut object: Object, owner: Node) -> Object {
    for word in qualifiers(owner) {
        match word.trim_matches('_') {
            "const" | "constexpr" | "readonly" | "uniform" => object.read_only = true,
            "writeonly" | "generic" => return Object::default(),
            _ => object.space = Space::named(word).unwrap_or(object.space),
        }
    }
    object
}
