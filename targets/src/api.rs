//! What a target takes and what it gives. Routes are found by matching the two.

use std::fmt;

use serde::{Deserialize, Serialize};
use warpsmith_gen::Language;

/// What passes from one step of a route to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Form {
    #[serde(rename = "opencl")]
    OpenCl,
    Glsl,
    Cuda,
    /// SPIR-V for Vulkan.
    Spirv,
    /// SPIR-V for OpenCL.
    #[serde(rename = "opencl-spirv")]
    OpenClSpirv,
    Ptx,
    /// NVIDIA's machine code.
    Cubin,
    /// Any other machine code.
    Binary,
}

/// A form, its name in `targets.toml`, its name for people, a file that holds it, and the source that
/// it is usually made from.
const FORMS: [(Form, &str, &str, &str, Form); 8] = [
    (Form::OpenCl, "opencl", "OpenCL C", "kernel.cl", Form::OpenCl),
    (Form::Glsl, "glsl", "GLSL", "shader.comp", Form::Glsl),
    (Form::Cuda, "cuda", "CUDA C", "kernel.cu", Form::Cuda),
    (Form::Spirv, "spirv", "SPIR-V", "shader.spv", Form::Glsl),
    (Form::OpenClSpirv, "opencl-spirv", "OpenCL SPIR-V", "kernel.spv", Form::OpenCl),
    (Form::Ptx, "ptx", "PTX", "kernel.ptx", Form::Cuda),
    (Form::Cubin, "cubin", "a cubin", "kernel.cubin", Form::Cuda),
    (Form::Binary, "binary", "machine code", "kernel.bin", Form::OpenCl),
];

/// The form of each language's source.
const SOURCES: &[(Language, Form)] =
    &[(Language::OpenCl, Form::OpenCl), (Language::Glsl, Form::Glsl), (Language::Cuda, Form::Cuda)];

impl Form {
    pub fn source_in(language: Language) -> Form {
        SOURCES.iter().find(|(known, _)| *known == language).expect("every language has a form").1
    }

    pub const fn name(self) -> &'static str {
        FORMS[self as usize].1
    }

    pub const fn file_name(self) -> &'static str {
        FORMS[self as usize].3
    }

    /// The language that it is, or is usually made from.
    pub const fn language(self) -> Language {
        let (source, mut at) = (FORMS[self as usize].4, SOURCES.len() - 1);
        while at > 0 && SOURCES[at].1 as usize != source as usize {
            at -= 1;
        }
        SOURCES[at].0
    }

    pub fn is_source(self) -> bool {
        FORMS[self as usize].4 == self
    }

    /// The build option with which any compiler of this form leaves a kernel unoptimised.
    pub fn unoptimised_option(self) -> Option<&'static str> {
        (self == Form::OpenCl).then_some("-cl-opt-disable")
    }

    pub fn is_spirv(self) -> bool {
        matches!(self, Form::Spirv | Form::OpenClSpirv)
    }

    /// Whatever takes machine code has nothing left to compile.
    pub fn is_machine_code(self) -> bool {
        matches!(self, Form::Cubin | Form::Binary)
    }

    fn named(name: &str) -> Option<Form> {
        FORMS.iter().find(|row| row.1 == name).map(|row| row.0)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(FORMS[*self as usize].2)
    }
}

/// What a target takes and gives. Make one with [`Api::new`], which gives each pair one spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Api {
    /// OpenCL C source.
    OpenCl,
    /// GLSL source, which it turns into SPIR-V: a front end.
    Glsl,
    /// SPIR-V.
    Vulkan,
    /// Any other pair. In JSON it is `spirv-to-spirv`, or `ptx` for a target that ends its route.
    Other(Form, Option<Form>),
}

const NAMED: [(Api, &str); 3] = [(Api::OpenCl, "opencl"), (Api::Glsl, "glsl"), (Api::Vulkan, "vulkan")];

impl Api {
    pub fn new(takes: Form, gives: Option<Form>) -> Api {
        let mut named = NAMED.into_iter().map(|(api, _)| api);
        named.find(|api| (api.takes(), api.gives()) == (takes, gives)).unwrap_or(Api::Other(takes, gives))
    }

    pub const fn takes(self) -> Form {
        match self {
            Api::OpenCl => Form::OpenCl,
            Api::Glsl => Form::Glsl,
            Api::Vulkan => Form::Spirv,
            Api::Other(takes, _) => takes,
        }
    }

    /// Nothing, for a target that ends its route: it gives results, or only says that it accepts.
    pub const fn gives(self) -> Option<Form> {
        match self {
            Api::OpenCl | Api::Vulkan => None,
            Api::Glsl => Some(Form::Spirv),
            Api::Other(_, gives) => gives,
        }
    }

    /// The language that its input is, or is usually made from.
    pub const fn language(self) -> Language {
        self.takes().language()
    }
}

impl From<Api> for String {
    fn from(api: Api) -> String {
        match (NAMED.iter().find(|(named, _)| *named == api), api.gives()) {
            (Some((_, name)), _) => name.to_string(),
            (None, Some(gives)) => format!("{}-to-{}", api.takes().name(), gives.name()),
            (None, None) if api.takes() == Form::Glsl => "glsl-to-nothing".into(),
            (None, None) => api.takes().name().into(),
        }
    }
}

impl TryFrom<String> for Api {
    type Error = String;

    fn try_from(name: String) -> Result<Api, String> {
        let pair = || match name.split_once("-to-") {
            Some((takes, "nothing")) => Some(Api::new(Form::named(takes)?, None)),
            Some((takes, gives)) => Some(Api::new(Form::named(takes)?, Some(Form::named(gives)?))),
            None => Some(Api::new(Form::named(&name)?, None)),
        };
        let named = NAMED.iter().find(|(_, known)| *known == name).map(|(api, _)| *api);
        named
            .or_else(pair)
            .ok_or(format!("unknown variant `{name}`, expected one of `opencl`, `glsl`, `vulkan`"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_forms_is_stored_and_read_back() {
        for (at, (takes, name, ..)) in FORMS.into_iter().enumerate() {
            assert_eq!((takes as usize, serde_json::json!(takes)), (at, name.into()));
            for gives in FORMS.iter().map(|row| Some(row.0)).chain([None]) {
                let api = Api::new(takes, gives);
                assert_eq!((api.takes(), api.gives()), (takes, gives));
                assert_eq!(serde_json::from_value::<Api>(serde_json::json!(api)).unwrap(), api);
            }
        }
        assert_eq!(serde_json::json!(Api::new(Form::Spirv, None)), "vulkan");
    }
}
