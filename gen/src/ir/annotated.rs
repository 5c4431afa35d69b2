//! Gathers the attributes that stand in a program.

use std::collections::{BTreeMap, BTreeSet};

use super::{Alignment, Attribute, Function, Passing, Program, RecordId, Stmt, VariableId};

/// What the attributes of a program come to. Of two for one thing, the first counts.
#[derive(Default)]
pub(crate) struct Attributes {
    pub passed: BTreeMap<VariableId, Passing>,
    pub row_major: BTreeSet<VariableId>,
    pub alignments: BTreeMap<RecordId, Alignment>,
    /// Zero on the axes that the launch lacks.
    pub global_offset: Option<[u32; 3]>,
    pub missing_items: Option<u32>,
    pub specializes_group_size: bool,
}

impl Attributes {
    /// The variables that are passed in one way.
    pub fn passed_as(&self, passing: Passing) -> impl Iterator<Item = VariableId> {
        self.passed.iter().filter(move |(_, own)| **own == passing).map(|(&variable, _)| variable)
    }
}

impl Function {
    pub fn is_kernel(&self) -> bool {
        self.body.contains(&Stmt::Attribute(Attribute::Kernel))
    }
}

impl Program {
    /// The attributes in the bodies.
    pub fn each_attribute(&self) -> impl Iterator<Item = &Attribute> {
        self.bodies.iter().flatten().filter_map(|stmt| match stmt {
            Stmt::Attribute(attribute) => Some(attribute),
            _ => None,
        })
    }

    pub(crate) fn attributes(&self) -> Attributes {
        let mut all = Attributes::default();
        for attribute in self.each_attribute() {
            match attribute {
                Attribute::Passed(place, passing) => {
                    if let Some(variable) = place.variable() {
                        all.passed.entry(variable).or_insert(*passing);
                    }
                }
                Attribute::RowMajor(place) => all.row_major.extend(place.variable()),
                Attribute::Alignment(record, alignment) => {
                    _ = all.alignments.entry(*record).or_insert(*alignment)
                }
                Attribute::GlobalOffset(offset) => {
                    let within = |axis: usize| if axis < self.grid.dimensions() { offset[axis] } else { 0 };
                    all.global_offset.get_or_insert([0, 1, 2].map(within));
                }
                Attribute::PartialGroup(missing) if self.can_lack(*missing) => {
                    all.missing_items.get_or_insert(*missing);
                }
                Attribute::SpecializedGroupSize => all.specializes_group_size = true,
                Attribute::Kernel | Attribute::PartialGroup(_) => {}
            }
        }
        all
    }

    pub(super) fn can_lack(&self, items: u32) -> bool {
        let grid = self.grid;
        grid.dimensions() == 1 && grid.groups[0] > 1 && (1..grid.local[0]).contains(&items)
    }
}
