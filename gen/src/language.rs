//! The languages that the lab tests. Each has a folder under `lang`, which holds all that is
//! particular to it. Other code asks for one of its [`facts`](Language::facts), never for its name.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    OpenCl,
    Glsl,
    Cuda,
}

impl Language {
    pub const ALL: &[Language] = &[Language::OpenCl, Language::Glsl, Language::Cuda];
}

/// Something that is worked out once for each language, when it is first wanted.
pub(crate) struct PerLanguage<T> {
    make: fn(Language) -> T,
    made: [OnceLock<T>; Language::ALL.len()],
}

impl<T> PerLanguage<T> {
    pub const fn new(make: fn(Language) -> T) -> PerLanguage<T> {
        PerLanguage { make, made: [const { OnceLock::new() }; Language::ALL.len()] }
    }

    pub fn get(&self, language: Language) -> &T {
        self.made[language as usize].get_or_init(|| (self.make)(language))
    }
}
