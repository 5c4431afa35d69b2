//! Operations: what a row of the table is, and a row at particular types. The rows are in `ops`.

pub(crate) mod row;
pub(crate) mod shape;
mod term;

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use row::Spelling;
pub(crate) use row::{Application, Context, Domain, Row};
pub use shape::Instance;
pub use term::Term;

use crate::Scalar;
use crate::float::Cell;
use crate::ir::{Expr, Numeric};
use crate::language::{Language, PerLanguage};

/// A row as one language has it.
pub(crate) struct Entry {
    pub row: Row,
    pub language: Language,
    /// Where it depends on the types, that for words or floats.
    pub spelling: String,
    by_types: BTreeMap<(Scalar, Scalar), String>,
    for_vectors: Option<String>,
    pub clause: String,
    pub instances: Vec<Instance>,
}

struct Table {
    entries: Vec<Entry>,
    by_name: HashMap<String, usize>,
}

impl Table {
    fn of(language: Language) -> &'static Table {
        static TABLES: PerLanguage<Table> = PerLanguage::new(Table::new);
        TABLES.get(language)
    }

    fn new(language: Language) -> Table {
        let entry = |row: Row| {
            let spelt = row.spellings.iter().find(|spelt| spelt.language == language)?;
            let Spelling { text, for_vectors, by_types: spell, clause, .. } = spelt.clone();
            let (mut instances, mut by_types) = (row.instances(language), BTreeMap::new());
            if let Some(spell) = spell {
                let types = instances.iter().map(|at| (at.t, at.u)).dedup();
                by_types.extend(types.filter_map(|(t, u)| Some(((t, u), spell(t, u)?))));
                instances.retain(|at| by_types.contains_key(&(at.t, at.u)));
            }
            let usual =
                by_types.iter().min_by_key(|((t, u), _)| (t.bits() != 32, u.bits() != 32, t.is_signed()));
            let spelling = usual.map_or(text, |(_, usual)| usual.clone());
            Some(Entry { language, spelling, by_types, for_vectors, clause, instances, row })
        };
        let entries: Vec<Entry> = Row::all().into_iter().filter_map(entry).collect();
        let by_name: HashMap<_, _> = entries.iter().map(|entry| entry.row.name.clone()).zip(0..).collect();
        assert_eq!(by_name.len(), entries.len(), "two {language} rows share a name");
        Table { entries, by_name }
    }
}

pub(crate) fn entries(language: Language) -> &'static [Entry] {
    &Table::of(language).entries
}

pub(crate) fn entry(language: Language, name: &str) -> Option<&'static Entry> {
    Table::of(language).by_name.get(name).map(|&at| &entries(language)[at])
}

/// The named row at the given operand types, and at the given result type if there is a choice.
pub fn find(
    language: Language,
    name: &str,
    operands: &[Numeric],
    result: Option<Numeric>,
) -> Option<Operation> {
    entry(language, name)?.operations().find(|operation| {
        result.is_none_or(|result| result == operation.result())
            && operation.parameters().eq(operands.iter().copied())
    })
}

impl Entry {
    pub fn operations(&'static self) -> impl Iterator<Item = Operation> {
        self.instances.iter().map(move |&instance| Operation { entry: self, instance })
    }
}

/// A row at particular types.
#[derive(Clone, Copy)]
pub struct Operation {
    pub(crate) entry: &'static Entry,
    pub instance: Instance,
}

impl Operation {
    pub fn name(self) -> &'static str {
        &self.entry.row.name
    }

    /// The name that it shares with rows that a driver is likely to implement as one.
    pub fn family(self) -> &'static str {
        &self.entry.row.family
    }

    pub(crate) fn spelling(self) -> &'static str {
        let for_vectors = self.entry.for_vectors.as_ref().filter(|_| !self.result().is_scalar());
        for_vectors
            .or(self.entry.by_types.get(&(self.instance.t, self.instance.u)))
            .unwrap_or(&self.entry.spelling)
    }

    pub(crate) fn has_vector_spelling(self) -> bool {
        self.entry.for_vectors.is_some()
    }

    pub(crate) fn repeats_an_operand(self) -> bool {
        ["$0", "$1", "$2", "$3"].iter().any(|name| self.spelling().matches(name).count() > 1)
    }

    /// Its instructions, if it is spelt as inline assembly.
    pub(crate) fn assembly(self) -> Option<&'static str> {
        self.spelling().strip_prefix(row::ASSEMBLY)
    }

    pub fn clause(self) -> &'static str {
        &self.entry.clause
    }

    pub fn language(self) -> Language {
        self.entry.language
    }

    pub fn parameters(self) -> impl Iterator<Item = Numeric> {
        self.entry.row.parameters.iter().map(move |shape| shape.resolve(self.instance, self.language()))
    }

    pub fn result(self) -> Numeric {
        self.entry.row.result.resolve(self.instance, self.language())
    }

    pub(crate) fn scratch(self) -> Option<Numeric> {
        self.entry.row.scratch.map(|shape| shape.resolve(self.instance, self.language()))
    }

    /// Whether it is spelt between its two operands.
    pub fn is_operator(self) -> bool {
        self.entry.spelling.starts_with("$0 ")
    }

    pub(crate) fn has_domain(self) -> bool {
        self.entry.row.guard.is_some()
    }

    /// Those of its operands, its result and its scratch variable.
    pub(crate) fn types(self) -> impl Iterator<Item = Numeric> {
        self.parameters().chain([self.result()]).chain(self.scratch())
    }

    /// Whether a target has it, under a version of the language.
    pub(crate) fn suits(self, capabilities: &crate::Capabilities, standard: crate::ir::Standard) -> bool {
        let row = &self.entry.row;
        row.standard <= standard
            && row.feature.is_none_or(|feature| capabilities.has(feature))
            && self.types().all(|ty| capabilities.has_scalar(ty.scalar))
    }

    /// The same row at all its types.
    pub fn siblings(self) -> impl Iterator<Item = Operation> {
        self.entry.operations()
    }

    /// Computes one work-item's result.
    pub(crate) fn compute(self, context: &Context, operands: &[&[Cell]], result: &mut [Cell]) -> Domain {
        (self.entry.row.semantics)(context, operands, result)
    }

    /// An expression like this operation on these operands, but defined for all their values.
    pub(crate) fn guarded(self, operands: Vec<Expr>) -> Option<Expr> {
        let term = |(expr, ty)| Term { expr, ty, language: self.language() };
        let operands = operands.into_iter().zip(self.parameters()).map(term).collect();
        Some(self.entry.row.guard?(Application { operation: self, operands }).expr)
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Operation) -> bool {
        std::ptr::eq(self.entry, other.entry) && self.instance == other.instance
    }
}

impl Eq for Operation {}

impl std::hash::Hash for Operation {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.name(), self.instance).hash(hasher);
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name(), self.result().name(self.language()))
    }
}

impl Serialize for Operation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.language(), self.name(), self.instance).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Operation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Operation, D::Error> {
        let (language, name, instance) = <(Language, String, Instance)>::deserialize(deserializer)?;
        let known = entry(language, &name)
            .and_then(|entry| entry.operations().find(|known| known.instance == instance));
        known.ok_or_else(|| {
            serde::de::Error::custom(format!("{language} has no operation {name} at these types"))
        })
    }
}
