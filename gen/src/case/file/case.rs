//! The serde form of a whole [`Case`], for stores and queues.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::case::{Case, Language, Launch, Origin};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseForm<'a> {
    language: Language,
    origin: Origin,
    source: Source<'a>,
    launch: Cow<'a, Launch>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Source<'a> {
    Text(Cow<'a, str>),
    /// For a source that is not UTF-8, or has a NUL, which databases refuse in a string.
    Bytes {
        #[serde(with = "hex")]
        hex: Vec<u8>,
    },
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let source = match str::from_utf8(&self.source) {
            Ok(text) if !text.contains('\0') => Source::Text(text.into()),
            _ => Source::Bytes { hex: self.source.to_vec() },
        };
        let launch = Cow::Borrowed(&self.launch);
        CaseForm { language: self.language, origin: self.origin, source, launch }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Case {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Case, D::Error> {
        let CaseForm { language, origin, source, launch } = CaseForm::deserialize(deserializer)?;
        let source = match source {
            Source::Text(text) => text.into_owned().into(),
            Source::Bytes { hex } => hex.into(),
        };
        Ok(Case { language, source, launch: launch.into_owned(), origin })
    }
}
