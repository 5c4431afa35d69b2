//! Short names, numbered from zero within each kind whatever the ids are.

use std::collections::{BTreeMap, HashMap};

use crate::ir::{FunctionId, Program, RecordId, Scope, Stmt, Storage, VariableId, each_stmt};

pub struct Names {
    variables: HashMap<VariableId, String>,
    functions: Vec<FunctionId>,
    pub records: BTreeMap<RecordId, String>,
}

/// The variable that holds the number of the work-item's own copy.
pub fn position(scope: Scope) -> &'static str {
    if scope == Scope::Item { "item" } else { "group" }
}

impl Names {
    pub fn new(program: &Program) -> Names {
        let mut prefixes: HashMap<_, _> = program
            .functions
            .values()
            .flat_map(|function| &function.parameters)
            .map(|&id| (id, "p"))
            .collect();
        for block in program.blocks() {
            each_stmt(block, &mut |stmt| {
                prefixes.extend(if let Stmt::Loop(looped) = stmt {
                    Some((looped.counter, "i"))
                } else {
                    None
                })
            });
        }
        let mut counts = HashMap::new();
        let mut next =
            |prefix| format!("{prefix}{}", counts.entry(prefix).and_modify(|count| *count += 1).or_insert(0));
        let variables = program.variables.iter().map(|(&id, variable)| {
            let prefix = match variable.storage {
                Storage::Input(..) => "in",
                Storage::Output(_) => "out",
                Storage::Shared => "s",
                Storage::Table(_) => "TABLE",
                Storage::Specialization { .. } => "SPEC",
                _ => prefixes.get(&id).unwrap_or(&"v"),
            };
            (id, next(prefix))
        });
        let variables = variables.collect();
        let records = program
            .records_used()
            .into_iter()
            .map(|id| (id, next(if program[id].is_union { "U" } else { "S" })));
        Names {
            variables,
            records: records.collect(),
            functions: program.functions.keys().copied().collect(),
        }
    }

    pub fn variable(&self, id: VariableId) -> &str {
        &self.variables[&id]
    }

    pub fn function(&self, id: FunctionId) -> String {
        format!("f{}", self.functions.partition_point(|&before| before < id))
    }
}
