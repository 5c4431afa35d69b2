//! Makes a mutant of a mutation, and decides how much of the mutator's claim stands.

use bstr::ByteSlice;

use super::mutation::{Claim, Mutation};
use super::parent::Parent;
use super::rule::Rule;
use super::violation;
use crate::case::{Demand, Label, Origin, options};
use crate::{Case, Launch};

impl Parent<'_> {
    pub(crate) fn labelled(&self, mutation: &Mutation, mutator: &str) -> Case {
        let is_certain = mutation.edits.iter().all(|(span, _)| self.is_certain(span.clone()));
        let (source, focus) = mutation.apply(&self.case.source);
        let launch = self.launch(mutation, is_certain);
        let mut mutant = Case { language: self.language, source, launch, origin: Origin::Mutant };

        let (rule, offset, demands) = match mutation.claim {
            _ if !is_certain => (mutation.rule, focus, Demand::Unknown),
            Claim::Invalid => (mutation.rule, focus, self.owed_to_invalid(&mutant)),
            Claim::Suspect(others) => {
                let is_wanted = |rule: Rule| rule == mutation.rule || others.contains(&rule);
                match violation::find(&mutant, mutation.rule, &is_wanted) {
                    Some((rule, offset)) => (rule, offset, self.owed_to_invalid(&mutant)),
                    None => (mutation.rule, focus, Demand::Unknown),
                }
            }
            // Any warning is allowed, and so is any refusal under -Werror.
            Claim::Builds | Claim::SameResults if self.is_valid() && !has_option(&mutant, "-Werror") => {
                (mutation.rule, focus, Demand::MustAccept)
            }
            Claim::Builds | Claim::SameResults | Claim::Open | Claim::Unsure => {
                (mutation.rule, focus, Demand::Unknown)
            }
        };
        mutant.launch.label = Some(Label {
            rule: rule.name.into(),
            demands,
            line: Some(1 + mutant.source[..offset].find_iter("\n").count() as u32),
            mutator: Some(mutator.into()),
            clause: rule.clause(self.language).map(String::from),
        });
        mutant
    }

    fn owed_to_invalid(&self, mutant: &Case) -> Demand {
        match self.vocabulary().invalid {
            Demand::MustDiagnose if has_option(mutant, "-w") || has_option(mutant, "--disable-warnings") => {
                Demand::Unknown
            }
            demand => demand,
        }
    }

    /// Only a mutant that computes what its parent does is given the means to run: any other
    /// might loop, or go out of bounds.
    fn launch(&self, mutation: &Mutation, is_certain: bool) -> Launch {
        let old = &self.case.launch;
        let mut launch = match mutation.claim {
            Claim::SameResults if is_certain => old.clone(),
            _ => Launch {
                entry: old.entry.clone(),
                spec_constants: old.spec_constants.clone(),
                front_end: old.front_end.clone(),
                optimisation: old.optimisation,
                spirv: old.spirv,
                requires: old.requires.clone(),
                ..Launch::default()
            },
        };
        launch.options = format!("{}{}", old.options, mutation.options).trim_start().into();
        launch.requires.features.extend(&mutation.needs.features);
        launch.requires.matrix_shapes.extend(&mutation.needs.matrix_shapes);
        launch
    }
}

fn has_option(case: &Case, option: &str) -> bool {
    options::split(&case.launch.options).is_ok_and(|words| words.iter().any(|word| word == option))
}
