//! Traversals. Each visits a node before its children, in source order.

use super::{Attribute, Block, Expr, Place, Root, Step, Stmt};

/// Defines the direct children of each kind of node, once for `&` and once for `&mut`.
macro_rules! children {
    ($operands:ident, $blocks:ident, $place:ident, $iter:ident $(, $mut:tt)?) => {
        impl Place {
            pub fn $operands(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut operands = Vec::new();
                if let Root::Pointee(pointer) = &$($mut)? self.root {
                    operands.push(&$($mut)? **pointer);
                }
                for step in &$($mut)? self.path {
                    if let Step::Index(index) = step {
                        operands.push(index);
                    }
                }
                operands
            }
        }

        impl Expr {
            pub fn $operands(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Expr::Literal(..) | Expr::Id(_) => Vec::new(),
                    Expr::Load(place) | Expr::AddressOf(place) => place.$operands(),
                    Expr::Apply(_, all) | Expr::Construct(_, all) | Expr::Call(_, all) | Expr::ElementWise(_, _, all) => {
                        all.$iter().collect()
                    }
                    Expr::Swizzle(one, _) | Expr::Union(_, _, one) | Expr::Recast(_, _, one) | Expr::Subgroup(_, one) => {
                        vec![&$($mut)? **one]
                    }
                    Expr::Logic(_, two) | Expr::Offset(two) | Expr::VectorLoad(_, two) => two.$iter().collect(),
                    Expr::Choose(three) | Expr::MulAdd(_, three) => three.$iter().collect(),
                }
            }

            /// The place that it reads or points to.
            pub fn $place(&$($mut)? self) -> Option<&$($mut)? Place> {
                match self {
                    Expr::Load(place) | Expr::AddressOf(place) => Some(place),
                    _ => None,
                }
            }
        }

        impl Stmt {
            /// The statement's own expressions, without those of its blocks.
            pub fn $operands(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Stmt::Break | Stmt::Continue | Stmt::Barrier { .. } | Stmt::Attribute(_) => Vec::new(),
                    Stmt::Fetch { place, operands, .. } | Stmt::Contend { pair: place, operands, .. } => {
                        place.$operands().into_iter().chain(operands).collect()
                    }
                    Stmt::GroupCopy { pointers, .. } => pointers.$iter().collect(),
                    Stmt::Print { values, .. } => values.$iter().map(|(_, value)| value).collect(),
                    Stmt::Let(_, one) | Stmt::Call(one) | Stmt::If(one, ..) | Stmt::Switch(one, _) => vec![one],
                    Stmt::Return(value) => value.$iter().collect(),
                    Stmt::Assign(place, value)
                    | Stmt::Atomic { place, value, .. }
                    | Stmt::MatrixMap { matrix: place, value, .. } => {
                        place.$operands().into_iter().chain([value]).collect()
                    }
                    Stmt::Loop(looped) => {
                        vec![&$($mut)? looped.start, &$($mut)? looped.condition, &$($mut)? looped.step]
                    }
                    Stmt::VectorStore(three) => three.$iter().collect(),
                    Stmt::MatrixLoad(_, tile) => {
                        tile.array.$operands().into_iter().chain([&$($mut)? tile.offset, &$($mut)? tile.stride]).collect()
                    }
                    Stmt::MatrixStore(value, tile) => {
                        let rest = [value, &$($mut)? tile.offset, &$($mut)? tile.stride];
                        tile.array.$operands().into_iter().chain(rest).collect()
                    }
                }
            }

            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Block> {
                match self {
                    Stmt::If(_, then, otherwise) => vec![then, otherwise],
                    Stmt::Loop(looped) => vec![&$($mut)? looped.body],
                    Stmt::Switch(_, arms) => arms.$iter().map(|arm| &$($mut)? arm.body).collect(),
                    _ => Vec::new(),
                }
            }

            /// The place that the statement itself names.
            pub fn $place(&$($mut)? self) -> Option<&$($mut)? Place> {
                match self {
                    Stmt::Assign(place, _) | Stmt::Atomic { place, .. } | Stmt::MatrixMap { matrix: place, .. } => Some(place),
                    Stmt::Fetch { place, .. } | Stmt::Contend { pair: place, .. } | Stmt::Print { text: place, .. } => Some(place),
                    Stmt::Attribute(Attribute::Passed(place, _) | Attribute::RowMajor(place)) => Some(place),
                    Stmt::MatrixLoad(_, tile) | Stmt::MatrixStore(_, tile) => Some(&$($mut)? tile.array),
                    _ => None,
                }
            }
        }
    };
}

children!(operands, blocks, place, iter);
children!(operands_mut, blocks_mut, place_mut, iter_mut, mut);

impl Expr {
    /// Visits this expression and all within it.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.each(visit));
    }

    pub fn each_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        visit(self);
        self.operands_mut().into_iter().for_each(|operand| operand.each_mut(visit));
    }

    /// Whether `test` holds for this expression or any within it.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }
}

pub fn each_stmt<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().into_iter().for_each(|inner| each_stmt(inner, visit));
    }
}

/// Visits a block and all within it.
pub fn each_block_mut(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    visit(block);
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| each_block_mut(inner, visit));
}

pub fn each_expr<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Expr)) {
    each_stmt(block, &mut |stmt| stmt.operands().into_iter().for_each(|operand| operand.each(visit)));
}

pub fn each_expr_mut(block: &mut [Stmt], visit: &mut impl FnMut(&mut Expr)) {
    for stmt in block {
        stmt.operands_mut().into_iter().for_each(|operand| operand.each_mut(visit));
        stmt.blocks_mut().into_iter().for_each(|inner| each_expr_mut(inner, visit));
    }
}

/// A node of a program, for as long as the program is not moved or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Expr(*const Expr),
    Stmt(*const Stmt),
}
