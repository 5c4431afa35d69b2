//! The keys of a launch file, before their values are checked against each other.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Requirements;
use crate::capabilities::SpirvVersion;
use crate::case::{Label, Optimisation};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LaunchForm {
    pub version: Option<u32>,
    /// For the reader alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guessed: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub options: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub global: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub local: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offset: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub front_end: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimisation: Option<Optimisation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spirv: Option<SpirvVersion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requires: Option<Object<Requirements>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Object<Label>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spec_constants: Vec<Object<ConstantForm>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub push_constants: Vec<Object<ConstantForm>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Object<ArgForm>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArgForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub len: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[Value; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulps: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Buffer,
    Value,
    Local,
    Image,
    Address,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstantForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: Value,
}

/// A struct that must be given as an object. Serde alone would take an array for it, by position.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Object<T>, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData))
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
    type Value = Object<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Object<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Object)
    }
}
