//! One folder for each language. It holds the language's facts, its emitter, and what the parser
//! and the mutators need to know of it. The modules that use those only define their shapes.

mod cuda;
mod glsl;
mod opencl;

use std::path::Path;

use crate::Language;
use crate::emit::Dialect;
use crate::facts::Facts;
use crate::source::Usage;
use crate::source::mutate::Vocabulary;
use crate::source::syntax::Grammar;

struct Definition {
    facts: Facts,
    dialect: &'static dyn Dialect,
    grammar: Grammar,
    vocabulary: Vocabulary,
    usage: Usage,
}

impl Language {
    const fn definition(self) -> &'static Definition {
        match self {
            Language::OpenCl => &opencl::DEFINITION,
            Language::Glsl => &glsl::DEFINITION,
            Language::Cuda => &cuda::DEFINITION,
        }
    }

    pub const fn facts(self) -> &'static Facts {
        &self.definition().facts
    }

    pub(crate) fn dialect(self) -> &'static dyn Dialect {
        self.definition().dialect
    }

    pub(crate) fn grammar(self) -> &'static Grammar {
        &self.definition().grammar
    }

    pub(crate) fn vocabulary(self) -> &'static Vocabulary {
        &self.definition().vocabulary
    }

    pub const fn usage(self) -> &'static Usage {
        &self.definition().usage
    }

    pub const fn extension(self) -> &'static str {
        self.facts().extension
    }

    /// The language that flags and stored files spell so: `opencl`.
    pub fn of_key(key: &str) -> Option<Language> {
        Language::ALL.iter().copied().find(|language| language.facts().key == key)
    }

    /// The language that a file's extension names, in either case.
    pub fn of_path(path: &Path) -> Option<Language> {
        let extension = path.extension()?;
        Language::ALL.iter().copied().find(|language| extension.eq_ignore_ascii_case(language.extension()))
    }
}

impl std::fmt::Display for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.facts().name)
    }
}
