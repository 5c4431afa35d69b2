//! A few operations, cut out of a program with the values that they had.

use super::names::is_open;
use crate::case::Expected;
use crate::eval::Cell;
use crate::float::Mode;
use crate::ir::Numeric;
use crate::ops::{Context, Domain, Operation};
use crate::{Language, Program, Scalar};

/// A longer constant would drown a title.
const MOST_COMPONENTS_SHOWN: usize = 4;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Formula {
    pub head: Head,
    pub ty: Numeric,
    pub operands: Vec<Formula>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    /// A value that the compiler cannot know. Inputs with one number are one variable.
    Input(usize, Vec<u64>),
    Constant(Vec<u64>),
    Apply(Operation),
    /// `condition ? a : b`.
    Choose,
}

impl Formula {
    pub fn input(number: usize, ty: Numeric, bits: Vec<u64>) -> Formula {
        Formula { head: Head::Input(number, bits), ty, operands: Vec::new() }
    }

    pub fn constant(ty: Numeric, bits: Vec<u64>) -> Formula {
        Formula { head: Head::Constant(bits), ty, operands: Vec::new() }
    }

    pub fn apply(operation: Operation, operands: Vec<Formula>) -> Formula {
        Formula { head: Head::Apply(operation), ty: operation.result(), operands }
    }

    pub fn operation(&self) -> Option<Operation> {
        if let Head::Apply(operation) = self.head { Some(operation) } else { None }
    }

    /// The value of an input or a constant.
    pub fn bits(&self) -> Option<&[u64]> {
        match &self.head {
            Head::Input(_, bits) | Head::Constant(bits) => Some(bits),
            Head::Apply(_) | Head::Choose => None,
        }
    }

    pub fn is_leaf(&self) -> bool {
        self.bits().is_some()
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.head, Head::Constant(_))
    }

    /// Itself and all within it, each before its operands.
    pub fn parts(&self) -> Vec<&Formula> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Formula::parts)).collect()
    }

    /// The constants and the distinct inputs, from left to right.
    pub fn leaves(&self) -> Vec<&Formula> {
        let mut leaves = Vec::new();
        for part in self.parts().into_iter().filter(|part| part.is_leaf()) {
            if part.is_constant() || !leaves.contains(&part) {
                leaves.push(part);
            }
        }
        leaves
    }

    /// What is left once changes of signedness at the top are taken off.
    pub fn bare(&self) -> &Formula {
        if self.operation().is_some_and(Operation::is_reinterpretation) {
            self.operands[0].bare()
        } else {
            self
        }
    }

    /// How many operations it has, changes of signedness apart.
    pub fn size(&self) -> usize {
        self.parts().into_iter().filter(|part| !part.is_leaf() && std::ptr::eq(part.bare(), *part)).count()
    }

    /// A copy in which each part for which `replace` gives something is that instead.
    pub fn replacing(&self, replace: &mut impl FnMut(&Formula) -> Option<Formula>) -> Formula {
        replace(self).unwrap_or_else(|| Formula {
            head: self.head.clone(),
            ty: self.ty,
            operands: self.operands.iter().map(|operand| operand.replacing(replace)).collect(),
        })
    }

    /// A copy whose [leaves](Formula::leaves) have these values.
    pub fn on(&self, values: &[Vec<u64>]) -> Formula {
        let mut seen: Vec<Formula> = Vec::new();
        self.replacing(&mut |part| {
            part.bits()?;
            let known = seen.iter().position(|leaf| !part.is_constant() && leaf == part);
            let bits = values[known.unwrap_or(seen.len())].clone();
            seen.extend(known.is_none().then(|| part.clone()));
            Some(match part.head {
                Head::Input(number, _) => Formula::input(number, part.ty, bits),
                _ => Formula::constant(part.ty, bits),
            })
        })
    }

    /// A value that it may have in a program with the options of `frame`. `None` if it is undefined,
    /// or nothing is known of it.
    pub fn value(&self, frame: &Program) -> Option<Vec<u64>> {
        let mode = Mode::new(frame.language, &frame.assumes, &frame.options);
        some_value(&self.cells(&mode)?, self.ty.scalar, &mode)
    }

    fn cells(&self, mode: &Mode) -> Option<Vec<Cell>> {
        match &self.head {
            Head::Input(_, bits) | Head::Constant(bits) => {
                Some(bits.iter().map(|&bits| Cell::of_bits(self.ty.scalar, bits)).collect())
            }
            Head::Choose => match self.operands[0].cells(mode)?[0] {
                Cell::Bits(condition) => self.operands[1 + usize::from(condition == 0)].cells(mode),
                _ => None,
            },
            Head::Apply(operation) => {
                let operands: Vec<_> =
                    self.operands.iter().map(|it| it.cells(mode)).collect::<Option<_>>()?;
                let operands: Vec<&[Cell]> = operands.iter().map(Vec::as_slice).collect();
                let parameters: Vec<_> = operation.parameters().collect();
                let (language, instance) = (operation.language(), operation.instance);
                let context = Context { language, instance, parameters: &parameters, result: self.ty, mode };
                let mut cells = vec![Cell::Unknown; self.ty.components()];
                (operation.compute(&context, &operands, &mut cells) == Domain::Inside).then_some(cells)
            }
        }
    }

    /// As a reader would write it, with its values: `tanh(+inf)`.
    pub fn written(&self, language: Language) -> String {
        self.write(language, false)
    }

    /// The same with a letter for each input: `tanh(x)`.
    pub fn written_with_names(&self, language: Language) -> String {
        self.renumbered().write(language, true)
    }

    /// The letter of the numbered input.
    pub fn input_name(number: usize) -> String {
        "xyzwabcdefgh".chars().nth(number).map_or_else(|| format!("x{number}"), String::from)
    }

    /// A copy whose inputs are numbered from zero, from left to right.
    pub fn renumbered(&self) -> Formula {
        let mut seen = Vec::new();
        self.replacing(&mut |part| {
            let Head::Input(number, bits) = &part.head else { return None };
            seen.extend((!seen.contains(number)).then_some(*number));
            Some(Formula::input(seen.iter().position(|known| known == number)?, part.ty, bits.clone()))
        })
    }

    /// Whether the two differ in nothing but the values of their inputs. Both must be renumbered.
    pub fn has_shape_of(&self, other: &Formula) -> bool {
        let is_alike = match (&self.head, &other.head) {
            (Head::Input(own, _), Head::Input(others, _)) => own == others,
            (own, others) => own == others,
        };
        is_alike
            && self.ty == other.ty
            && self.operands.iter().zip(&other.operands).all(|(own, others)| own.has_shape_of(others))
    }

    fn write(&self, language: Language, names: bool) -> String {
        let operands: Vec<_> = self.operands.iter().map(|operand| operand.write(language, names)).collect();
        match &self.head {
            Head::Input(number, _) if names => Formula::input_name(*number),
            Head::Apply(operation) => operation.written(&operands),
            Head::Choose => {
                let enclosed = |at: usize| match &operands[at] {
                    open if at > 0 && is_open(open) => format!("({open})"),
                    closed => closed.clone(),
                };
                format!("{} ? {} : {}", enclosed(0), enclosed(1), enclosed(2))
            }
            Head::Input(_, bits) | Head::Constant(bits) => {
                let shown = if bits.iter().all(|&other| other == bits[0]) { &bits[..1] } else { bits };
                let parts: Vec<_> = shown.iter().map(|&bits| number(self.ty.scalar, bits)).collect();
                match parts.join(", ") {
                    _ if names && parts.len() > MOST_COMPONENTS_SHOWN => {
                        format!("{}(...)", self.ty.name(language))
                    }
                    parts if self.ty.is_scalar() => parts,
                    parts => format!("{}({parts})", self.ty.name(language)),
                }
            }
        }
    }
}

/// A value in as few digits as tell it from its neighbours: `-3`, `0.99999994`, `-0`, `+inf`.
pub fn number(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        _ if scalar.is_integer() => scalar.integer(bits).to_string(),
        _ if scalar.float(bits) == f64::INFINITY => "+inf".into(),
        _ => {
            let value = scalar.float(bits);
            let text =
                if scalar == Scalar::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) };
            text.strip_suffix(".0").unwrap_or(&text).into()
        }
    }
}

/// The bits of one of the values that `cells` allow.
pub(super) fn some_value(cells: &[Cell], scalar: Scalar, mode: &Mode) -> Option<Vec<u64>> {
    let bits = |cell: &Cell| match cell.expected(scalar, mode) {
        Expected::Bits(bits) | Expected::Range { high: bits, .. } => Some(bits),
        Expected::Nan => Some(scalar.float_bits(f64::NAN)),
        Expected::Any => None,
    };
    cells.iter().map(bits).collect()
}
