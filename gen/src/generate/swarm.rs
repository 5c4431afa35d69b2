//! Each body switches on a random part of the language. Some faults show only when one feature
//! is dense, and some only when another is absent.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Plan;
use crate::construct::Part;
use crate::dice::Dice;
use crate::ir::{Numeric, Standard};
use crate::language::PerLanguage;
use crate::ops::{Entry, Operation, entries};
use crate::{Config, Construct, Language, Profile, Scalar};

pub struct Swarm<'a> {
    config: &'a Config,
    avoid: &'a BTreeSet<Construct>,
    optional: &'a [Part],
    standard: Standard,
    pub profile: Profile,
    pub scalars: Vec<Scalar>,
    pub widths: Vec<u8>,
    /// Whether inputs are kept inside the domains, so that the compiler sees bare operations.
    pub tame: bool,
    salt: u64,
}

impl<'a> Swarm<'a> {
    pub fn new(
        config: &'a Config,
        avoid: &'a BTreeSet<Construct>,
        plan: &'a Plan,
        dice: &mut Dice,
    ) -> Swarm<'a> {
        let (profile, standard, optional) = (plan.profile, plan.frame.options.standard, &plan.optional[..]);
        use Scalar::*;
        let usable = |all: &[Scalar]| {
            all.iter().copied().filter(|&scalar| config.capabilities.has_scalar(scalar)).collect::<Vec<_>>()
        };
        let (integers, floats) =
            (usable(&[I32, U32, I8, U8, I16, U16, I64, U64]), usable(&[F32, F32, F64, F16]));
        let mut scalars: Vec<_> = (0..=dice.below(3)).map(|_| dice.pick(&integers)).collect();
        let has_floats = Profile::Float.suits(config.language, &config.capabilities);
        if profile == Profile::Float {
            scalars.truncate(1);
            scalars.extend([dice.pick(&floats); 2]);
            scalars.push(dice.pick(&floats));
        } else if has_floats && profile == Profile::Memory && dice.one_in(8) {
            scalars.push(dice.pick(&floats));
        }
        // Narrow vectors are twice as likely where there are wide ones.
        let all = config.language.facts().widths;
        let vectors = match all.iter().position(|&width| width > 4) {
            Some(narrow) => [&all[..narrow], all].concat(),
            None => all.into(),
        };
        let widths = std::iter::once(1).chain((0..dice.below(3)).map(|_| dice.pick(&vectors))).collect();
        Swarm {
            config,
            avoid,
            optional,
            standard,
            profile,
            scalars,
            widths,
            tame: dice.one_in(2),
            salt: dice.salt(),
        }
    }

    /// Whether a construct is neither stepped around nor switched off for this body.
    pub fn has(&self, part: Part) -> bool {
        self.allows(part) && self.is_on(part.name())
    }

    /// Whether the plan has one of the optional parts.
    pub fn planned(&self, part: Part) -> bool {
        self.optional.contains(&part)
    }

    pub fn allows(&self, part: Part) -> bool {
        !self.avoid.contains(&part.into())
    }

    fn is_on(&self, name: &str) -> bool {
        let hash = name.bytes().fold(self.salt, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        });
        hash % 3 != 0
    }

    pub fn permits(&self, operation: Operation) -> bool {
        operation.suits(&self.config.capabilities, self.standard) && !operation.is_among(self.avoid)
    }

    /// Any operation of the profile's kind, each row as likely as the next.
    pub fn any_operation(&self, dice: &mut Dice) -> Option<Operation> {
        let rows = &Catalogue::of(self.config.language).by_kind[usize::from(self.profile == Profile::Float)];
        (0..8).find_map(|_| {
            let entry = dice.any(rows)?;
            // A compiler's time grows with the width, and its faults do not.
            let [one, other] = [dice.any(&entry.instances)?, dice.any(&entry.instances)?];
            let instance = if one.n <= other.n { one } else { other };
            Some(Operation { entry, instance })
                .filter(|&operation| self.permits(operation) && self.suits(operation))
        })
    }

    fn suits(&self, operation: Operation) -> bool {
        self.profile == Profile::Float
            || !operation.types().any(|ty| ty.scalar.is_float() && !self.scalars.contains(&ty.scalar))
    }

    /// An operation of this body's that gives a type.
    pub fn operation_giving(&self, result: Numeric, dice: &mut Dice) -> Option<Operation> {
        let rows = Catalogue::of(self.config.language).by_result.get(&result)?;
        (0..6).find_map(|_| {
            let candidates = &rows[dice.below(rows.len())];
            let is_local = |ty: Numeric| {
                let near = |scalar: &Scalar| {
                    scalar.bits() == ty.scalar.bits() && (scalar.is_float() || !ty.scalar.is_float())
                };
                ty.scalar == Scalar::Bool
                    || self.scalars.iter().chain([&result.scalar, &Scalar::I32]).any(near)
            };
            let local: Vec<_> =
                candidates.iter().copied().filter(|operation| operation.parameters().all(is_local)).collect();
            dice.any(&local).filter(|&operation| {
                self.is_on(operation.family()) && self.permits(operation) && self.suits(operation)
            })
        })
    }

    /// The plain conversion between two types of one width.
    pub fn conversion(&self, from: Numeric, to: Numeric) -> Option<Operation> {
        let rows = Catalogue::of(self.config.language).by_result.get(&to)?;
        let plain =
            rows.iter().filter(|row| row[0].entry.spelling == self.config.language.facts().conversion);
        plain
            .flatten()
            .copied()
            .find(|operation| operation.parameters().eq([from]))
            .filter(|&operation| self.permits(operation))
    }
}

/// The table, arranged for choosing from.
struct Catalogue {
    /// Rows that apply to integers, and rows that apply to floats.
    by_kind: [Vec<&'static Entry>; 2],
    /// For each result type, the operations of each row that can give it.
    by_result: BTreeMap<Numeric, Vec<Vec<Operation>>>,
}

impl Catalogue {
    fn of(language: Language) -> &'static Catalogue {
        static ALL: PerLanguage<Catalogue> = PerLanguage::new(Catalogue::new);
        ALL.get(language)
    }

    fn new(language: Language) -> Catalogue {
        let mut catalogue = Catalogue { by_kind: Default::default(), by_result: BTreeMap::new() };
        // Ordinary rows count for more where a machine's own would crowd them out.
        let ordinary = if entries(language).iter().any(|entry| entry.row.is_native) { 4 } else { 1 };
        for entry in entries(language) {
            let share = if entry.row.is_native { 1 } else { ordinary };
            let is_float = |operation: Operation| operation.types().any(|ty| ty.scalar.is_float());
            for (kind, floats) in catalogue.by_kind.iter_mut().zip([false, true]) {
                kind.extend(
                    entry.operations().any(|operation| is_float(operation) == floats).then_some(entry),
                );
            }
            let mut giving = BTreeMap::<_, Vec<_>>::new();
            entry
                .operations()
                .for_each(|operation| giving.entry(operation.result()).or_default().push(operation));
            for (result, operations) in giving {
                // Real code is mostly operators, which are few rows among many functions.
                let weight = if entry.spelling.starts_with("$0 ") { 3 * share } else { share };
                catalogue
                    .by_result
                    .entry(result)
                    .or_default()
                    .extend(std::iter::repeat_n(operations, weight));
            }
        }
        catalogue
    }
}
