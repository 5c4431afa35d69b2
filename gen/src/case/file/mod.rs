//! The launch file: a [`Launch`] as JSON, which is also its serde form. docs/launch-file.md
//! describes the keys. Reading what was written gives back the same launch, bit for bit.

mod arg_type;
mod args;
mod case;
mod error;
mod layout;
mod literal;
mod random;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use error::LaunchError;
use error::{Within, refuse};
pub use layout::document as readable_json;
use schema::{ConstantForm, LaunchForm, Object};

use super::{Arg, ArgType, Constant, Language, Launch, options};
use crate::Part;
use crate::options::Packing;

/// The most bytes in one buffer.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;

const VERSION: u32 = 1;

type ReadFile<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

impl Launch {
    /// Reads a launch file. `read_file` fetches the data files that it names.
    pub fn from_json(
        json: &[u8],
        mut read_file: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Launch, LaunchError> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let mut parser = serde_json::Deserializer::from_slice(json);
        let Object(form) = serde_path_to_error::deserialize(&mut parser)?;
        parser.end().or_else(refuse)?;
        Launch::from_form(form, &mut read_file)
    }

    /// The text of a launch file that needs no data file.
    pub fn to_json(&self) -> String {
        layout::document(&serde_json::json!(self))
    }

    /// Refuses what means nothing in this language, rather than let it be ignored.
    pub fn fits(&self, language: Language) -> Result<(), LaunchError> {
        let keys = [
            ("entry", self.entry.is_some()),
            ("global", !self.global.is_empty()),
            ("local", !self.local.is_empty()),
            ("offset", !self.global_offset().is_empty()),
            ("printed", self.prints()),
            ("groups", !self.groups.is_empty()),
            ("spec_constants", !self.spec_constants.is_empty()),
            ("push_constants", !self.push_constants.is_empty()),
            ("front_end", self.front_end.is_some()),
            ("optimisation", self.optimisation.is_some()),
            ("spirv", self.spirv.is_some()),
        ];
        let takes = |language: Language, key| language.facts().launch_keys.contains(key);
        if let Some((key, _)) = keys.iter().find(|(key, given)| *given && !takes(language, key)) {
            let owners = Language::ALL.iter().filter(|&&owner| takes(owner, key)).join(" or ");
            return refuse(format!("this key is for {owners}, and the source is {language}")).key(key);
        }
        let is_triple = |arg: &Arg| match arg {
            Arg::Value { ty, .. } => matches!(ty, ArgType::Vector { width: 3, .. }),
            _ => arg.buffer().is_some_and(|buffer| matches!(buffer.ty, ArgType::Vector { width: 3, .. })),
        };
        let is_tight = language.facts().packing == Some(Packing::Cuda);
        if let Some(at) = self.args.iter().position(is_triple).filter(|_| is_tight) {
            let form = r#"{"fields": [{"type": "float", "len": 3}]}"#;
            return refuse(format!(
                "this 3-vector takes the room of 4, and one of {language} does not; write it as {form}"
            ))
            .key("type")
            .index(at)
            .key("args");
        }
        let facts = language.facts();
        self.args.iter().enumerate().try_for_each(|(at, arg)| {
            let problem = match arg {
                Arg::Value { .. } | Arg::Local { .. } if facts.buffer_blocks => {
                    "a shader takes only buffers and images; give values in `push_constants`".into()
                }
                Arg::Image { .. } if !facts.has(Part::Image) => format!("{language} takes no images"),
                Arg::Address(_) if !facts.has(Part::BufferReference) => {
                    format!("{language} takes a pointer as a plain buffer")
                }
                _ => return Ok(()),
            };
            refuse(problem).index(at).key("args")
        })
    }

    fn from_form(form: LaunchForm, read_file: ReadFile) -> Result<Launch, LaunchError> {
        if let Some(version) = form.version.filter(|&version| version != VERSION) {
            return refuse(format!("this release reads version {VERSION}, not {version}")).key("version");
        }
        if form.options.contains('\0') {
            return refuse("a NUL would cut the options short").key("options");
        }
        options::split(&form.options).or_else(refuse).key("options")?;
        for (key, sizes) in [("global", &form.global), ("local", &form.local), ("groups", &form.groups)] {
            check_dimensions(sizes).key(key)?;
        }
        if !form.local.is_empty() && !form.global.is_empty() && form.local.len() != form.global.len() {
            return refuse(format!("needs as many sizes as `global`, which has {}", form.global.len()))
                .key("local");
        }
        if !form.offset.is_empty() && form.offset.len() != form.global.len() {
            return refuse(format!("needs as many numbers as `global`, which has {}", form.global.len()))
                .key("offset");
        }
        if form.printed.as_ref().is_some_and(|text| text.contains('\0')) {
            return refuse("a NUL would cut the text short").key("printed");
        }
        let mut args = args::read(&form.args, read_file).key("args")?;
        args.extend(form.printed.as_deref().map(Arg::printed));
        args.extend((!form.offset.is_empty()).then_some(Arg::GlobalOffset(form.offset)));
        Ok(Launch {
            spec_constants: read_spec_constants(&form.spec_constants).key("spec_constants")?,
            push_constants: read_push_constants(&form.push_constants).key("push_constants")?,
            args,
            options: form.options,
            entry: form.entry,
            global: form.global,
            local: form.local,
            groups: form.groups,
            front_end: form.front_end,
            optimisation: form.optimisation,
            spirv: form.spirv,
            requires: form.requires.map(|requires| requires.0).unwrap_or_default(),
            label: form.label.map(|label| label.0),
        })
    }

    fn to_form(&self) -> LaunchForm {
        let constant = |id, &Constant { scalar, bits }| {
            Object(ConstantForm { id, ty: scalar.opencl_name().into(), value: literal::write(scalar, bits) })
        };
        LaunchForm {
            version: Some(VERSION),
            guessed: Vec::new(),
            options: self.options.clone(),
            entry: self.entry.clone(),
            global: self.global.clone(),
            local: self.local.clone(),
            groups: self.groups.clone(),
            offset: self.global_offset().into(),
            printed: self.args.iter().find_map(Arg::expected_text),
            args: self.args.iter().filter_map(args::write).map(Object).collect(),
            spec_constants: self
                .spec_constants
                .iter()
                .map(|(&id, value)| constant(Some(id), value))
                .collect(),
            push_constants: self.push_constants.iter().map(|value| constant(None, value)).collect(),
            front_end: self.front_end.clone(),
            optimisation: self.optimisation,
            spirv: self.spirv,
            requires: (self.requires != Default::default()).then(|| Object(self.requires.clone())),
            label: self.label.clone().map(Object),
        }
    }
}

fn check_dimensions(sizes: &[u32]) -> Result<(), LaunchError> {
    if sizes.len() > 3 {
        return refuse(format!("there are at most 3 dimensions, not {}", sizes.len()));
    }
    match sizes.iter().position(|&size| size == 0) {
        Some(at) => refuse("a size is at least 1").index(at),
        None => Ok(()),
    }
}

fn read_constant(form: &ConstantForm) -> Result<Constant, LaunchError> {
    let ArgType::Vector { scalar, width: 1 } = arg_type::named(&form.ty).key("type")? else {
        return refuse("a constant is a scalar; list a vector's components one by one").key("type");
    };
    Ok(Constant { scalar, bits: literal::read(scalar, &form.value).key("value")? })
}

fn read_spec_constants(forms: &[Object<ConstantForm>]) -> Result<BTreeMap<u32, Constant>, LaunchError> {
    let mut constants = BTreeMap::new();
    for (at, Object(form)) in forms.iter().enumerate() {
        let Some(id) = form.id else {
            return refuse("give the `constant_id` to set").key("id").index(at);
        };
        if constants.insert(id, read_constant(form).index(at)?).is_some() {
            return refuse(format!("constant {id} is set twice")).key("id").index(at);
        }
    }
    Ok(constants)
}

fn read_push_constants(forms: &[Object<ConstantForm>]) -> Result<Vec<Constant>, LaunchError> {
    let read = |form: &ConstantForm| match form.id {
        Some(_) => refuse("push constants go by their order").key("id"),
        None => read_constant(form),
    };
    forms.iter().enumerate().map(|(at, Object(form))| read(form).index(at)).collect()
}

impl Serialize for Launch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_form().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Launch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Launch, D::Error> {
        let Object(form) = Object::deserialize(deserializer)?;
        let mut no_files = |_: &str| Err(io::Error::other("a stored launch cannot name a file"));
        Launch::from_form(form, &mut no_files).map_err(serde::de::Error::custom)
    }
}
