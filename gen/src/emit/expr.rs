//! Expressions.

use super::Writer;
use crate::construct::Part;
use crate::ir::{Cooperative, Expr, Logic, Numeric, Type};
use crate::ops::Operation;

/// Source for an expression.
pub struct Code {
    pub text: String,
    binding: Binding,
}

/// How tightly an expression holds together, loosest first. Operators are always parenthesised
/// within one another, which no reader has to look up.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Operator,
    Cast,
    Postfix,
}

impl Binding {
    pub fn of(self, text: String) -> Code {
        Code { text, binding: self }
    }
}

impl Code {
    pub fn at_least(self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text }
    }
}

impl Writer<'_> {
    pub fn text(&mut self, expr: &Expr) -> String {
        self.expr(expr).text
    }

    pub fn operand(&mut self, expr: &Expr) -> String {
        self.expr(expr).at_least(Binding::Cast)
    }

    pub fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.text(expr)).collect::<Vec<_>>().join(", ")
    }

    pub fn expr(&mut self, expr: &Expr) -> Code {
        use Binding::*;
        match expr {
            Expr::Literal(ty, bits) => self.literal(*ty, bits),
            Expr::Load(place) => self.place(place),
            Expr::Apply(operation, operands) => self.dialect.apply(self, *operation, operands, None),
            Expr::ElementWise(operation, result, operands) => {
                self.dialect.apply(self, *operation, operands, Some(*result))
            }
            Expr::Swizzle(vector, components) => {
                let (ty, vector) = (self.program.numeric_of(vector), self.expr(vector));
                self.dialect.swizzle(self, vector, ty, components)
            }
            Expr::Construct(ty, _) | Expr::Union(ty, ..) => self.dialect.construct(self, ty, expr),
            Expr::Choose(operands) => {
                let [condition, a, b] = operands.each_ref().map(|operand| self.operand(operand));
                self.unpromoted(
                    Operator.of(format!("{condition} ? {a} : {b}")),
                    self.program.type_of(expr).numeric(),
                )
            }
            Expr::Logic(logic, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.operand(operand));
                Operator.of(format!("{a} {} {b}", if *logic == Logic::And { "&&" } else { "||" }))
            }
            Expr::Call(function, arguments) => {
                Postfix.of(format!("{}({})", self.names.function(*function), self.list(arguments)))
            }
            Expr::Id(id) => self.dialect.id_as_word(self, *id),
            Expr::AddressOf(place) if !self.facts.has(Part::Pointer) => self.place(place),
            Expr::AddressOf(place) => Operator.of(format!("&{}", self.place(place).text)),
            Expr::Offset(operands) => {
                Operator.of(format!("{} + {}", self.operand(&operands[0]), self.operand(&operands[1])))
            }
            Expr::Recast(_, _, pointer) => {
                Cast.of(format!("({}){}", self.type_name(&self.program.type_of(expr)), self.operand(pointer)))
            }
            Expr::VectorLoad(ty, operands) => self.dialect.vector_load(self, *ty, operands),
            Expr::Subgroup(op, operand) => self.dialect.subgroup(self, *op, operand),
            Expr::MulAdd(shape, operands) => self.dialect.mul_add(self, *shape, operands),
        }
    }

    /// The parts of an array or struct, as C lists them.
    pub fn initialiser_list(&mut self, parts: &[Expr]) -> String {
        let parts: Vec<_> = parts.iter().map(|part| self.dialect.initialiser(self, part)).collect();
        format!("{{{}}}", parts.join(", "))
    }

    fn literal(&mut self, ty: Numeric, bits: &[u64]) -> Code {
        // One scalar would give a matrix just its diagonal.
        let bits =
            if !ty.is_matrix() && bits.iter().all(|&other| other == bits[0]) { &bits[..1] } else { bits };
        let parts: Vec<_> = bits.iter().map(|&bits| self.dialect.literal(ty.scalar, bits)).collect();
        match parts.join(", ") {
            _ if !ty.is_scalar() => self.dialect.vector_literal(self, ty, &parts),
            negative if negative.starts_with('-') => Binding::Operator.of(negative),
            other => Binding::Cast.of(other),
        }
    }

    /// Undoes C's integer promotion, which the IR does not have.
    pub fn unpromoted(&self, code: Code, ty: Option<Numeric>) -> Code {
        match ty.filter(|ty| ty.is_scalar() && self.facts.promotes(ty.scalar, 1)) {
            Some(ty) => Binding::Cast.of(format!("({})({})", ty.name(self.program.language), code.text)),
            None => code,
        }
    }

    /// The operands, with splats written as their scalars where the row allows.
    pub fn unsplatted<'e>(&self, operation: Operation, operands: &'e [Expr]) -> Vec<&'e Expr> {
        let scalar = |at: usize| match &operands[at] {
            Expr::Construct(Type::Numeric(_), parts)
                if parts.len() == 1 && self.program.numeric_of(&parts[0]).is_scalar() =>
            {
                Some(&parts[0])
            }
            _ => None,
        };
        let chosen = operation.entry.row.splats.iter().find(|set| set.iter().all(|&at| scalar(at).is_some()));
        (0..operands.len())
            .map(|at| {
                chosen.filter(|set| set.contains(&at)).and_then(|_| scalar(at)).unwrap_or(&operands[at])
            })
            .collect()
    }

    pub fn apply(&mut self, operation: Operation, operands: &[Expr], matrix: Option<Cooperative>) -> Code {
        let operands = self.unsplatted(operation, operands);
        self.spell(operation, matrix, &mut |this, at| this.expr(operands[at]))
    }

    /// Fills in an operation's spelling, with the operands that `operand` writes.
    pub fn spell(
        &mut self,
        operation: Operation,
        matrix: Option<Cooperative>,
        operand: &mut dyn FnMut(&mut Self, usize) -> Code,
    ) -> Code {
        let (spelling, result) = (operation.spelling(), operation.result());
        let is_cast = spelling.starts_with("($R)");
        let is_call = !is_cast && is_enclosed(spelling);
        let scratch = self.scratch.len();
        self.scratch.extend(
            ["$S", "$D"].iter().filter(|name| spelling.contains(*name)).filter_map(|_| operation.scratch()),
        );
        let mut pieces = spelling.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (placeholder, rest) = piece.split_at(1);
            let is_argument = (text.ends_with('(') || text.ends_with(", ")) && rest.starts_with([',', ')']);
            text += &match placeholder {
                "R" => self.type_name(&matrix.map_or(result.into(), Type::Cooperative)),
                "T" => self.type_name(&operation.instance.t.into()),
                "U" => self.type_name(&operation.instance.u.into()),
                "N" if operation.instance.n == 1 => String::new(),
                "N" => operation.instance.n.to_string(),
                "S" => format!("t{scratch}"),
                "D" => format!("t{}", scratch + 1),
                digit => {
                    let code = operand(self, digit.parse().expect("a spelling's placeholders are known"));
                    if is_argument { code.text } else { code.at_least(Binding::Cast) }
                }
            };
            text += rest;
        }
        match (is_call, is_cast) {
            (true, _) => Binding::Postfix.of(text),
            (_, true) => Binding::Cast.of(text),
            _ => self.unpromoted(Binding::Operator.of(text), Some(result)),
        }
    }
}

/// Whether a spelling is one call, or one parenthesised whole.
fn is_enclosed(spelling: &str) -> bool {
    let rest = spelling.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
    let mut depth = 0;
    let close = rest.chars().position(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    rest.starts_with('(') && close == Some(rest.len() - 1)
}
