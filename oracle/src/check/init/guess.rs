//! A launch made from a signature and a few choices.

use itertools::Itertools;
use serde_json::{Value, json};
use warpsmith_gen::case::{Arg, ArgType};
use warpsmith_gen::source::signature::{Parameter, Passing, Signature};
use warpsmith_gen::{Language, Launch, Scalar};

/// How buffers are filled.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Fill {
    /// With extremes, zeros, infinities and NaNs among the random values.
    pub edges: bool,
    pub seed: u64,
}

/// One way to choose what a signature does not say. A launch is one group, so no two groups can race.
#[derive(Clone, Copy)]
pub struct Plan {
    /// Of each integer whose name suggests nothing else.
    size: u32,
    /// Unless the kernel requires a size of group.
    items: u32,
    /// Whether integers in buffers count up, so that they can be a scatter's indices.
    counts: bool,
}

/// In the order in which they are tried. Sixteen is a whole number of any vector, in elements and in bytes.
pub const PLANS: [Plan; 5] = [
    Plan { size: 16, items: 16, counts: false },
    Plan { size: 256, items: 64, counts: false },
    Plan { size: 64, items: 16, counts: true },
    Plan { size: 16, items: 1, counts: true },
    Plan { size: 1, items: 1, counts: true },
];

pub struct Guess<'a> {
    language: Language,
    pub signature: &'a Signature,
    plan: Plan,
    fill: Fill,
    /// The elements of each parameter that is a pointer.
    pub lens: Vec<usize>,
}

/// Why no launch file can serve this kernel.
pub fn obstacle(signature: &Signature) -> Option<String> {
    let unknown =
        |it: &&Parameter| it.ty.is_none() && matches!(it.passing, Passing::Value | Passing::PushConstant);
    if let Some(Parameter { name, type_name, .. }) = signature.parameters.iter().find(unknown) {
        return Some(format!("no value can be made up for `{type_name} {name}`"));
    }
    let has_buffer = signature.parameters.iter().any(|it| it.passing == Passing::Buffer);
    (!has_buffer).then(|| "it takes no buffer, so it has no results".into())
}

impl<'a> Guess<'a> {
    /// Each buffer starts with `bytes`, or with what one group could plainly use.
    pub fn new(
        language: Language,
        signature: &'a Signature,
        plan: Plan,
        fill: Fill,
        bytes: usize,
    ) -> Guess<'a> {
        let mut guess = Guess { language, signature, plan, fill, lens: Vec::new() };
        let items =
            guess.group().iter().fold(1, |all: usize, &size| all.saturating_mul(size as usize)).min(1 << 12);
        let len = |it: &Parameter| match it.passing {
            Passing::Buffer => (bytes / guess.element(it).size().max(1)).max(items),
            Passing::Local => (4096 / guess.element(it).size().max(1)).max(items),
            _ => 64,
        };
        guess.lens = signature.parameters.iter().map(len).collect();
        guess
    }

    /// Bytes and `void` are given as what the kernel casts them to, or as indices, which some may hold.
    pub fn element(&self, parameter: &Parameter) -> ArgType {
        let is_raw = |ty: &ArgType| *ty == ArgType::scalar(Scalar::I8);
        let own = parameter.ty.clone();
        let cast = self.signature.casts_to.clone().filter(|_| own.as_ref().is_none_or(is_raw));
        let cast = cast.map(|ty| if self.plan.counts { ArgType::scalar(Scalar::U32) } else { ty });
        cast.or(own).unwrap_or(ArgType::scalar(Scalar::U32))
    }

    fn group(&self) -> Vec<u32> {
        let (items, dimensions) = (self.plan.items, self.signature.dimensions);
        match (&self.signature.group_size[..], dimensions) {
            ([], 1) => vec![items],
            ([], _) => [items, items.min(2), 1].into_iter().take(dimensions).collect(),
            (required, _) => required.into(),
        }
    }

    /// The launch file, without `guessed`.
    pub fn file(&self, names_entry: bool) -> Value {
        let mut file = json!({});
        if names_entry {
            file["entry"] = json!(self.signature.name);
        }
        let facts = self.language.facts();
        if facts.launch_keys.contains(&"local") {
            (file[facts.size_key], file["local"]) = (json!(self.group()), json!(self.group()));
        } else {
            file[facts.size_key] = json!([1]);
        }
        let all = self.signature.parameters.iter().enumerate().map(|(at, it)| (it.passing, self.arg(at, it)));
        let (constants, args): (Vec<_>, Vec<_>) =
            all.partition(|(passing, _)| *passing == Passing::PushConstant);
        for (key, list) in
            [("push_constants", constants), ("args", args)].into_iter().filter(|it| !it.1.is_empty())
        {
            file[key] = list.into_iter().map(|(_, arg)| arg).collect();
        }
        file
    }

    fn arg(&self, at: usize, parameter: &Parameter) -> Value {
        let is_value = matches!(parameter.passing, Passing::Value | Passing::PushConstant);
        let ty = parameter.ty.clone().filter(|_| is_value).unwrap_or_else(|| self.element(parameter));
        let scalars = (0..ty.scalars()).map(|index| ty.field(index).scalar).collect_vec();
        let values = scalars.iter().map(|&scalar| self.value(&parameter.name, scalar)).collect_vec();
        let value =
            if values.iter().all_equal() { values.first().cloned().into() } else { Value::from(values) };
        let (name, len) = (&parameter.name, self.lens[at]);
        let ty =
            json!(Launch { args: vec![Arg::Local { ty, len: 1 }], ..Launch::default() })["args"][0]["type"]
                .take();
        match parameter.passing {
            Passing::Local => json!({"kind": "local", "type": ty, "len": len}),
            Passing::Uniform => json!({"name": name, "type": ty, "len": len, "fill": value}),
            Passing::Buffer => {
                let mut arg = json!({"name": name, "type": ty, "len": len});
                // Wide integers may be indices or counts, so they are small.
                let may_index = scalars.iter().all(|it| it.is_integer() && it.size() >= 4);
                if may_index && self.plan.counts {
                    arg["fill"] = json!("index");
                    return arg;
                }
                arg["fill"] = json!(if self.fill.edges { "edges" } else { "random" });
                arg["seed"] = json!(self.fill.seed.wrapping_mul(1024).wrapping_add(at as u64));
                if may_index && !(self.fill.edges && self.plan.size == PLANS[0].size) {
                    arg["range"] = json!([0, 15]);
                }
                arg
            }
            _ => json!({"type": ty, "value": value}),
        }
    }

    fn value(&self, name: &str, scalar: Scalar) -> Value {
        let name = name.to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let starts_word =
            |starts: &[&str]| name.split('_').any(|word| starts.iter().any(|it| word.starts_with(it)));
        match scalar {
            Scalar::Bool => json!(false),
            _ if scalar.is_float() => json!(0.5),
            _ if has(&["offs", "_off"]) || starts_word(&["off", "pad", "start", "first", "begin"]) => {
                json!(0)
            }
            _ if has(&["dilation"]) || starts_word(&["inc", "step"]) => json!(1),
            _ => json!(i128::from(self.plan.size).min(scalar.greatest()) as i64),
        }
    }

    /// What a reader should check, in sentences.
    pub fn sentences(&self) -> Vec<String> {
        let parameters = &self.signature.parameters;
        let values =
            parameters.iter().filter(|it| matches!(it.passing, Passing::Value | Passing::PushConstant));
        let shown = |it: &Parameter| {
            Some(format!("{} = {}", it.name, self.value(&it.name, it.ty.as_ref()?.field(0).scalar)))
        };
        let values = values.filter_map(shown).unique().join(", ");
        let is_retyped = |it: &&Parameter| it.passing == Passing::Buffer && it.ty != Some(self.element(it));
        let retyped = parameters.iter().filter(is_retyped).map(|it| &it.name).join(", ");
        let sentences = [
            Some("The launch is one group, and the buffers hold made-up values.".to_owned()),
            (!values.is_empty()).then(|| format!("The values go by their names and types alone: {values}.")),
            (!retyped.is_empty()).then(|| format!("The signature does not say what these hold: {retyped}.")),
        ];
        sentences.into_iter().flatten().collect()
    }
}
