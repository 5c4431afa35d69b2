//! Which names a node declares, and where names are used. Scopes are judged by position alone,
//! which is enough for a guess that a compiler then checks.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use warpsmith_gen::Case;
use warpsmith_gen::syntax::{Kind, Node, Role, Token, TokenKind, Tree};

/// Where each word is written, in the code and in directives.
pub struct Uses<'t>(HashMap<&'t [u8], BTreeSet<usize>>);

impl<'t> Uses<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Uses<'t> {
        let mut uses: HashMap<_, BTreeSet<_>> = HashMap::new();
        let in_directives = tree.directives().iter().flat_map(|directive| &directive.tokens);
        for token in tree.tokens().iter().chain(in_directives).filter(|token| token.kind == TokenKind::Word) {
            uses.entry(&*token.text).or_default().insert(token.span.start);
        }
        Uses(uses)
    }

    /// Where `name` starts, within `span`.
    pub fn within(&self, name: &[u8], span: Range<usize>) -> impl Iterator<Item = usize> {
        self.0
            .get(name)
            .into_iter()
            .flat_map(move |uses| uses.range(span.start..span.end.max(span.start)))
            .copied()
    }

    /// Whether anything outside `node` uses a name that it declares.
    pub fn need(&self, node: Node) -> bool {
        let before = if node.kind() == Kind::Function { 0..node.span().start } else { 0..0 };
        let is_used = |name: &&Token| {
            [before.clone(), scope(node)]
                .into_iter()
                .any(|span| self.within(&name.text, span).next().is_some())
        };
        declared(node).iter().any(is_used)
    }

    /// Takes a node to be gone.
    pub fn forget(&mut self, node: Node) {
        for token in node.tokens() {
            if let Some(uses) = self.0.get_mut(&*token.text) {
                uses.remove(&token.span.start);
            }
        }
    }
}

/// From the end of a declaration to the end of what holds it.
pub fn scope(node: Node) -> Range<usize> {
    let holder = node.parent().filter(|parent| !matches!(parent.kind(), Kind::Root | Kind::Members));
    node.span().end..holder.map_or(usize::MAX, |holder| holder.span().end)
}

pub fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|child| child.role() == Role::Declarator)
}

/// The name at the heart of a declarator.
pub fn name<'t>(declarator: Node<'t>) -> Option<&'t Token<'t>> {
    let innermost = std::iter::successors(Some(declarator), |node| node.child(Role::Declarator)).last()?;
    innermost.tokens().iter().find(|token| token.kind == TokenKind::Word)
}

/// The names of variables, functions and members, and of a struct or enum that is defined in passing.
pub fn declared<'t>(node: Node<'t>) -> Vec<&'t Token<'t>> {
    let types = [node].into_iter().chain(node.child(Role::Type));
    let defined =
        types.filter(|ty| matches!(ty.kind(), Kind::Struct | Kind::Enum) && ty.child(Role::Body).is_some());
    let enumerators = |ty: Node<'t>| ty.subtree().filter(|inner| inner.kind() == Kind::Enumerator);
    let tags =
        defined.flat_map(|ty| [ty].into_iter().chain(enumerators(ty))).filter_map(|it| it.child(Role::Name));
    declarators(node).chain(tags).filter_map(name).collect()
}

pub fn has_word(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| words.iter().any(|word| token.is(word)))
}

/// Whether a function is a kernel or a shader's `main`.
pub fn is_entry(function: Node) -> bool {
    let head = function.tokens().split(|token| token.is("{")).next().unwrap_or_default();
    function.kind() == Kind::Function && has_word(head, &["kernel", "__kernel", "__global__", "main"])
}

/// Whether a GLSL declaration is one of the buffers that a launch gives.
pub fn is_binding(node: Node) -> bool {
    let head = node.tokens().split(|token| token.is("{")).next().unwrap_or_default();
    node.kind() == Kind::Declaration && has_word(head, &["layout"]) && has_word(head, &["binding"])
}

pub fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let declarators =
        std::iter::successors(function.child(Role::Declarator), |node| node.child(Role::Declarator));
    let list = declarators.filter_map(|declarator| declarator.child(Role::Parameters)).next();
    list.into_iter().flat_map(Node::children).collect()
}

/// Whether a source parses, and none of its functions leaves a type to be assumed, as compilers
/// still allow without a word.
pub fn is_well_formed(case: &Case) -> bool {
    let is_typed = |parameter: &Node| parameter.tokens().len() > 1 || has_word(parameter.tokens(), &["void"]);
    let is_modern = |item: Node| match item.kind() {
        Kind::Function => {
            let has_list = item.subtree().any(|node| node.kind() == Kind::Parameters);
            has_list && item.child(Role::Type).is_some() && parameters(item).iter().all(is_typed)
        }
        kind => kind != Kind::Block,
    };
    let tree = Tree::of(case);
    !tree.root().has_error() && tree.root().children().all(is_modern)
}

/// Each call of the function called `name`, with its arguments.
pub fn calls<'t>(tree: &'t Tree<'t>, name: &'t [u8]) -> impl Iterator<Item = (Node<'t>, Vec<Node<'t>>)> {
    let calls = tree.nodes().filter(move |node| node.kind() == Kind::Call && *node.tokens()[0].text == *name);
    calls.map(|call| (call, call.child(Role::Arguments).into_iter().flat_map(Node::children).collect()))
}

/// The bytes that go when one of a list does, a comma included.
pub fn with_comma(list: &[Node], at: usize) -> Range<usize> {
    match (at.checked_sub(1), list.get(at + 1)) {
        (_, Some(next)) => list[at].span().start..next.span().start,
        (Some(before), None) => list[before].span().end..list[at].span().end,
        (None, None) => list[at].span(),
    }
}
