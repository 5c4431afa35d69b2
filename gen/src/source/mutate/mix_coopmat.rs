//! `mix-coopmat`: combines a cooperative matrix with scalars and with matrices of another type, in
//! every operator, assignment, constructor and `coopMatMulAdd`; and makes the legal mixes too.

use itertools::Itertools;

use super::place::{CORE_SCALARS, Place};
use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::types::{Matrix, Type};
use crate::source::syntax::{Kind, Node, Role};
use crate::{MatrixShape, Scalar};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "mix-coopmat",
    summary: "Mixes cooperative matrices of other types, and scalars, in every operation",
    weight: 6,
    propose,
};

const MISMATCH: Claim = Claim::Suspect(&[]);
const ARITHMETIC: [&str; 4] = ["+", "-", "*", "/"];

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if let Some(own) = parent.vocabulary().mix_matrices {
        return own(parent, dice);
    }
    let types = parent.meaning.symbols.iter().map(|symbol| &symbol.object.ty);
    let types = types.chain(parent.tree.nodes().map(|node| parent.meaning.ty(node)));
    let mut used = types
        .filter_map(|ty| if let Type::Matrix(matrix) = ty { Some(*matrix) } else { None })
        .unique()
        .collect_vec();
    let mut kinds = 20;
    if used.is_empty()
        && parent.language.facts().has(crate::Part::Coopmat)
        && parent.tree.tokens().iter().any(|token| token.is("coopmat"))
    {
        // No driver may be given a shape that it lacks, so a made-up type serves only in invalid mixes.
        used.push(Matrix { scalar: Scalar::F32, scope: Matrix::SUBGROUP, rows: 16, columns: 16, usage: 2 });
        kinds = 13;
    }
    let mixer = Mixer { parent, base: dice.choose(used.iter().copied())?, place: parent.place(dice)?, used };
    match dice.below(kinds) {
        0..=2 => mixer.replace_operand(dice),
        3..=9 => mixer.with_other_matrix(dice),
        10..=12 => Some(mixer.with_scalar(dice)),
        13..=17 => mixer.legal(dice),
        18 => mixer.spoil_multiply_add(dice),
        _ => Some(mixer.with_other_operator(dice)),
    }
}

struct Mixer<'p> {
    parent: &'p Parent<'p>,
    place: Place<'p>,
    /// The types that the shader has, and so its targets too.
    used: Vec<Matrix>,
    base: Matrix,
}

impl Mixer<'_> {
    fn spell(&self, Matrix { scalar, scope, rows, columns, usage }: Matrix) -> String {
        let scope = match scope {
            Matrix::SUBGROUP if self.parent.mentions("gl_ScopeSubgroup") => "gl_ScopeSubgroup".into(),
            Matrix::WORKGROUP if self.parent.mentions("gl_ScopeSubgroup") => "gl_ScopeWorkgroup".into(),
            _ => scope.to_string(),
        };
        format!(
            "coopmat<{}, {scope}, {rows}, {columns}, {}>",
            scalar.glsl_name(),
            Matrix::USES[usage as usize]
        )
    }

    fn scalar(&self, scalar: Scalar, dice: &mut Dice) -> String {
        self.parent.value(self.place, (scalar, 1), dice)
    }

    /// Declares a matrix of each type, and then adds `statement`, in which `$0` names the first.
    fn graft(&self, mutation: Mutation, types: &[Matrix], statement: &str, dice: &mut Dice) -> Mutation {
        let (mut declarations, mut statement) = (String::new(), statement.to_string());
        for (at, &matrix) in types.iter().enumerate() {
            let (name, ty) = (self.parent.fresh(&format!("m{at}")), self.spell(matrix));
            declarations += &format!("{ty} {name} = {ty}({}); ", self.scalar(matrix.scalar, dice));
            statement = statement.replace(&format!("${at}"), &name);
        }
        mutation.insert(self.place.offset, format!(" {{ {declarations}{statement} }}"))
    }

    /// `matrix` with one parameter changed.
    fn vary(&self, matrix: Matrix, dice: &mut Dice) -> Option<Matrix> {
        let resized = |size| if size == 16 { 8 } else { 16 };
        Some(match dice.below(6) {
            0 if matrix.scalar.is_signed() => Matrix { scalar: matrix.scalar.unsigned(), ..matrix },
            0 if matrix.scalar.is_integer() => Matrix { scalar: matrix.scalar.signed(), ..matrix },
            0 | 1 => {
                let scalars = self.used.iter().map(|used| used.scalar).chain(CORE_SCALARS);
                Matrix { scalar: dice.choose(scalars.filter(|&scalar| scalar != matrix.scalar))?, ..matrix }
            }
            2 => Matrix { usage: (matrix.usage + dice.pick(&[1, 2])) % 3, ..matrix },
            3 => Matrix { rows: resized(matrix.rows), ..matrix },
            4 => Matrix { columns: resized(matrix.columns), ..matrix },
            _ => Matrix {
                scope: if matrix.scope == Matrix::SUBGROUP { Matrix::WORKGROUP } else { Matrix::SUBGROUP },
                ..matrix
            },
        })
    }

    /// Gives another type to the right side of an operation that the shader has.
    fn replace_operand(&self, dice: &mut Dice) -> Option<Mutation> {
        let matrix_of = |node: Node| {
            if let Type::Matrix(matrix) = self.parent.meaning.ty(node) { Some(*matrix) } else { None }
        };
        let sites = self.parent.editable().filter(|node| node.role() == Role::Right).filter_map(|right| {
            let operation =
                right.parent().filter(|node| matches!(node.kind(), Kind::Binary | Kind::Assignment))?;
            Some((right, matrix_of(operation.child(Role::Left)?)?))
        });
        let (right, left) = dice.choose(sites)?;
        let other = self.vary(left, dice)?;
        let value = format!("{}({}(1))", self.spell(other), other.scalar.glsl_name());
        Some(Mutation::new(rule::COOPMAT_MISMATCH, MISMATCH).replace(right.span(), value))
    }

    fn with_other_matrix(&self, dice: &mut Dice) -> Option<Mutation> {
        let (other, operator, ty) =
            (self.vary(self.base, dice)?, dice.pick(&ARITHMETIC), self.spell(self.base));
        // Other extensions let a constructor change the use.
        let converts = other.scalar != self.base.scalar || self.parent.mentions_any(is_later_extension);
        let statement = match dice.below(7) {
            0 => "$0 = $1;".into(),
            1 => format!("{ty} {} = $1;", self.parent.fresh("copy")),
            2 => format!("$0 {operator}= $1;"),
            3 if !converts => format!("$0 = {ty}($1);"),
            4 => format!("$1 {operator} $0;"),
            _ => format!("$0 = $0 {operator} $1;"),
        };
        Some(self.graft(
            Mutation::new(rule::COOPMAT_MISMATCH, MISMATCH),
            &[self.base, other],
            &statement,
            dice,
        ))
    }

    fn with_scalar(&self, dice: &mut Dice) -> Mutation {
        let (scalar, operator) = (self.scalar(self.base.scalar, dice), dice.pick(&["+", "-", "/"]));
        let statement = match dice.below(6) {
            0 => format!("$0 = {scalar};"),
            1 => format!("$0 {operator}= {scalar};"),
            2 => format!("$0 = {scalar} {operator} $0;"),
            3 if self.base.scalar != Scalar::F32 => "$0 = $0 * 2.0;".into(),
            4 => format!("$0 = $0 * {};", self.parent.value(self.place, (self.base.scalar, 2), dice)),
            _ => format!("$0 = $0 {operator} {scalar};"),
        };
        self.graft(Mutation::new(rule::COOPMAT_MISMATCH, MISMATCH), &[self.base], &statement, dice)
    }

    /// The extension defines no such operator, but names no error either.
    fn with_other_operator(&self, dice: &mut Dice) -> Mutation {
        let statement = format!("$0 {} $1;", dice.pick(&["%", "&", "|", "^", "<<", "==", "<", "&&"]));
        self.graft(Mutation::new(rule::COOPMAT_MISMATCH, Claim::Open), &[self.base; 2], &statement, dice)
    }

    fn legal(&self, dice: &mut Dice) -> Option<Mutation> {
        let (base, scalar, operator) =
            (self.base, self.scalar(self.base.scalar, dice), dice.pick(&ARITHMETIC));
        let (types, statement) = match dice.below(8) {
            0 => (vec![base], format!("$0 = $0 * {scalar};")),
            1 => (vec![base], format!("$0 = {scalar} * -$0;")),
            2 => (vec![base; 2], format!("$0 {operator}= $1;")),
            3 => (vec![base], format!("$0[$0.length() - 1] = {scalar};")),
            4 | 5 => {
                let sources =
                    self.used.iter().filter(|&&from| base == Matrix { scalar: base.scalar, ..from });
                (vec![base, *dice.choose(sources)?], format!("$0 = {}($1);", self.spell(base)))
            }
            6 => (self.operands(dice)?.into(), "$2 = coopMatMulAdd($0, $1, $2);".into()),
            _ => (vec![base; 2], format!("$0 = $0 {operator} $1;")),
        };
        Some(self.graft(Mutation::new(rule::VALID_COOPMAT, Claim::Builds), &types, &statement, dice))
    }

    /// The types of A, B and C in a multiplication that the shader's targets have.
    fn operands(&self, dice: &mut Dice) -> Option<[Matrix; 3]> {
        let shapes = self
            .parent
            .case
            .launch
            .requires
            .matrix_shapes
            .iter()
            .filter(|shape| !shape.saturating && shape.c == shape.result);
        let triples = shapes.map(|&MatrixShape { m, n, k, a, b, c, .. }| {
            [(a, m, k, 0), (b, k, n, 1), (c, m, n, 2)].map(|(scalar, rows, columns, usage)| Matrix {
                scalar,
                scope: Matrix::SUBGROUP,
                rows,
                columns,
                usage,
            })
        });
        dice.choose(triples.filter(|triple| triple.iter().all(|matrix| self.used.contains(matrix))))
    }

    /// The operands "must" fit, but no error is named, and sizes are left to Vulkan to check.
    fn spoil_multiply_add(&self, dice: &mut Dice) -> Option<Mutation> {
        let square = Matrix { columns: self.base.rows, ..self.base };
        let mut types = self.operands(dice).unwrap_or([0, 1, 2].map(|usage| Matrix { usage, ..square }));
        let changed = dice.below(3);
        types[changed] = self.vary(types[changed], dice)?;
        let mut mutation = Mutation::new(rule::COOPMAT_MISMATCH, Claim::Open);
        let [a, b, c] = types;
        let shape = MatrixShape {
            m: c.rows,
            n: c.columns,
            k: a.columns,
            a: a.scalar,
            b: b.scalar,
            c: c.scalar,
            result: c.scalar,
            saturating: false,
        };
        mutation.needs.matrix_shapes.insert(shape);
        Some(self.graft(mutation, &types, "$2 = coopMatMulAdd($0, $1, $2);", dice))
    }
}

fn is_later_extension(word: &str) -> bool {
    word.starts_with("GL_") && word.contains("cooperative") && word != "GL_KHR_cooperative_matrix"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{glsl, outcomes};

    const SHADER: &str = "void main() { coopmat<int, 3, 8, 8, 0> a; a = a; }";

    /// Whether some mutant with this label has all these parts.
    fn made(label: &str, parts: &[&str]) -> bool {
        let has_all =
            |outcome: &String| outcome.starts_with(label) && parts.iter().all(|part| outcome.contains(part));
        outcomes(&glsl(SHADER), &MUTATOR).iter().any(has_all)
    }

    #[test]
    fn each_parameter_is_varied() {
        for other in [
            "<uint, 3, 8, 8, gl_MatrixUseA",
            "<float, 3",
            "<int, 2, 8",
            "3, 16, 8",
            "3, 8, 16",
            "gl_MatrixUseB",
        ] {
            assert!(made("MustReject coopmat-mismatch", &[other]), "{other}");
        }
        assert!(made("MustReject coopmat-mismatch", &["a = coopmat<"]));
    }

    #[test]
    fn a_scalar_may_only_multiply() {
        assert!(made("MustReject coopmat-mismatch", &["ws1_m0 = ws1_m0 + int(1);"]));
        assert!(made("MustAccept valid-coopmat", &["ws1_m0 = ws1_m0 * int(1);"]));
    }

    #[test]
    fn a_shader_without_matrices_has_no_mutant() {
        assert!(outcomes(&glsl("void main() {}"), &MUTATOR).is_empty());
    }
}
