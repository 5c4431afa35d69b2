//! The `args` of a launch file: what each holds before the run, and what is expected after it.

use serde_json::Value;

use super::error::{LaunchError, Within, refuse};
use super::random::{EDGES, RANDOM, Random};
use super::schema::{ArgForm, Kind, Object};
use super::{MAX_BUFFER_BYTES, ReadFile, arg_type, literal};
use crate::Scalar;
use crate::case::{Arg, ArgType, Buffer, Expected, Field};

const MAX_ARGS: usize = 1024;
const MAX_TOTAL_BYTES: usize = 4 << 30;
const MAX_EXPECTED: usize = 1 << 24;
/// Past this many scalars nobody reads a list, and hex is far cheaper.
const MAX_LISTED: usize = 1 << 20;
const INDEX: &str = "index";

/// An arg whose size is known and within the limits, before its contents are made.
struct Plan<'a> {
    form: &'a ArgForm,
    kind: Kind,
    ty: ArgType,
    len: usize,
    /// The leading bytes, as far as the file gives them one by one.
    given: Vec<u8>,
}

pub fn read(forms: &[Object<ArgForm>], read_file: ReadFile) -> Result<Vec<Arg>, LaunchError> {
    if forms.len() > MAX_ARGS {
        return refuse(format!("there are at most {MAX_ARGS} args"));
    }
    let mut plans = Vec::new();
    let mut total = 0;
    for (at, Object(form)) in forms.iter().enumerate() {
        let plan = Plan::new(form, read_file).index(at)?;
        total += plan.len * plan.ty.size();
        if total > MAX_TOTAL_BYTES {
            return refuse("the args together are over the limit of 4 GiB").index(at);
        }
        plans.push(plan);
    }
    if let Some(at) =
        plans.windows(2).position(|two| two[0].kind == Kind::Address && two[1].kind != Kind::Address)
    {
        return refuse("addresses come after all other args").key("kind").index(at);
    }
    plans.into_iter().enumerate().map(|(at, plan)| plan.make(at, read_file).index(at)).collect()
}

/// The keys that were given must all apply to the kind, and not contradict each other.
fn check_keys(form: &ArgForm, kind: Kind) -> Result<(), LaunchError> {
    let keys = [
        ("len", form.len.is_some()),
        ("value", form.value.is_some()),
        ("values", form.values.is_some()),
        ("bytes", form.bytes.is_some()),
        ("file", form.file.is_some()),
        ("fill", form.fill.is_some()),
        ("expect", form.expect.is_some()),
        ("expect_file", form.expect_file.is_some()),
        ("ulps", form.ulps.is_some()),
    ];
    let given = || keys.iter().filter(|(_, given)| *given).map(|(key, _)| *key);
    let (stray, what) = match kind {
        Kind::Buffer | Kind::Image | Kind::Address => (given().find(|&key| key == "value"), "a buffer"),
        Kind::Value => (given().find(|key| !["value", "bytes"].contains(key)), "an arg with a `value`"),
        Kind::Local => (given().find(|&key| key != "len"), "local memory"),
    };
    if let Some(key) = stray {
        return refuse(format!("does not apply to {what}")).key(key);
    }
    if form.width.is_some() && kind != Kind::Image {
        return refuse("applies only to an image").key("width");
    }
    let is_seeded = form.fill.as_ref().is_some_and(|fill| fill == RANDOM || fill == EDGES);
    if !is_seeded && (form.seed.is_some() || form.range.is_some()) {
        let key = if form.seed.is_some() { "seed" } else { "range" };
        return refuse(format!("applies only to a `fill` of \"{RANDOM}\" or \"{EDGES}\"")).key(key);
    }
    for rivals in [&["value", "values", "bytes", "file"][..], &["expect", "expect_file"]] {
        if let [first, second, ..] = given().filter(|key| rivals.contains(key)).collect::<Vec<_>>()[..] {
            return refuse(format!("cannot be given with `{first}`")).key(second);
        }
    }
    Ok(())
}

impl<'a> Plan<'a> {
    fn new(form: &'a ArgForm, read_file: ReadFile) -> Result<Plan<'a>, LaunchError> {
        let kind = form.kind.unwrap_or(if form.value.is_some() { Kind::Value } else { Kind::Buffer });
        check_keys(form, kind)?;
        let ty = arg_type::read(&form.ty).key("type")?;
        check_size(&ty, form.len.unwrap_or(0)).key("len")?;
        let (key, given) = match form {
            ArgForm { value: Some(Value::Array(values)), .. } => ("value", pack(&ty, values)),
            ArgForm { value: Some(value), .. } => ("value", splat(&ty, value)),
            ArgForm { values: Some(values), .. } => ("values", pack(&ty, values)),
            ArgForm { bytes: Some(text), .. } => ("bytes", hex::decode(text).or_else(refuse)),
            ArgForm { file: Some(name), .. } => ("file", fetch(name, read_file)),
            _ => (if kind == Kind::Value { "value" } else { "len" }, Ok(Vec::new())),
        };
        let given = given.key(key)?;
        let count = elements(&ty, &given).key(key)?;
        let len = form.len.unwrap_or(count);
        if kind == Kind::Value && len != 1 {
            return refuse(format!("needs one element of the type, not {len}")).key(key);
        }
        if len == 0 {
            return refuse("at least one element is needed").key(key);
        }
        if len < count || (key != "len" && len > count && form.fill.is_none()) {
            return refuse(format!("is {len}, but `{key}` has {count} elements")).key("len");
        }
        if form.fill.is_some() && form.len.is_none() {
            return refuse("needs a `len` to fill up to").key("fill");
        }
        if kind == Kind::Image {
            check_image(&ty, len, form.width)?;
        }
        Ok(Plan { form, kind, ty, len, given })
    }

    fn make(self, position: usize, read_file: ReadFile) -> Result<Arg, LaunchError> {
        Ok(match self.kind {
            Kind::Local => Arg::Local { ty: self.ty, len: self.len },
            Kind::Value => Arg::Value { ty: self.ty, bytes: self.given },
            Kind::Buffer | Kind::Image | Kind::Address => {
                let expect = self.expectations(read_file)?;
                let mut bytes = match self.form.fill.as_ref() {
                    Some(word) if word == RANDOM || word == EDGES => {
                        let seed = self.form.seed.unwrap_or(position as u64);
                        let random = Random::new(&self.ty, word == EDGES, seed, self.form.range.as_ref())?;
                        lay_out(&self.ty, self.len, |index, scalar| random.bits(index, scalar))
                    }
                    with => fill(&self.ty, self.len, with).key("fill")?,
                };
                bytes[..self.given.len()].copy_from_slice(&self.given);
                let buffer = Buffer { name: self.form.name.clone(), ty: self.ty, bytes, expect };
                match self.kind {
                    Kind::Image => Arg::Image { width: self.form.width.unwrap_or(self.len as u32), buffer },
                    Kind::Address => Arg::Address(buffer),
                    _ => Arg::Buffer(buffer),
                }
            }
        })
    }

    fn expectations(&self, read_file: ReadFile) -> Result<Vec<Expected>, LaunchError> {
        let Plan { form, ty, .. } = self;
        let (key, expect) = match (&form.expect, &form.expect_file) {
            (Some(list), _) => ("expect", read_list(ty, list, literal::read_expected)),
            (_, Some(name)) => ("expect_file", fetch(name, read_file).and_then(|data| golden(ty, &data))),
            _ if form.ulps.is_some() => return refuse("there is no `expect` to widen").key("ulps"),
            _ => return Ok(Vec::new()),
        };
        let expect = expect.key(key)?;
        let room = self.len * ty.scalars();
        if expect.len() > room {
            return refuse(format!("has {} values, and the buffer holds {room}", expect.len())).key(key);
        }
        let Some(ulps) = form.ulps else { return Ok(expect) };
        if !(0..ty.scalars()).any(|index| ty.field(index).scalar.is_float()) {
            return refuse("applies only to floats").key("ulps");
        }
        let widen = |(index, expected)| literal::widen(ty.field(index).scalar, expected, ulps);
        Ok(expect.into_iter().enumerate().map(widen).collect())
    }
}

fn check_image(ty: &ArgType, len: usize, width: Option<u32>) -> Result<(), LaunchError> {
    if ty.image_format().is_none() {
        return refuse(
            "a texel is an int, a uint or a float, or a 4-vector of those or of narrower integers",
        )
        .key("type");
    }
    match width {
        Some(width) if !len.is_multiple_of(width as usize) => {
            refuse(format!("{len} texels do not divide into rows of {width}")).key("width")
        }
        _ => Ok(()),
    }
}

fn check_size(ty: &ArgType, len: usize) -> Result<(), LaunchError> {
    if len.saturating_mul(ty.size()) > MAX_BUFFER_BYTES {
        return refuse(format!("{len} elements of {} bytes are over the limit of 1 GiB", ty.size()));
    }
    Ok(())
}

fn elements(ty: &ArgType, bytes: &[u8]) -> Result<usize, LaunchError> {
    if !bytes.len().is_multiple_of(ty.size()) {
        return refuse(format!("{} bytes do not divide into elements of {}", bytes.len(), ty.size()));
    }
    let len = bytes.len() / ty.size();
    check_size(ty, len).map(|()| len)
}

fn fetch(name: &str, read_file: ReadFile) -> Result<Vec<u8>, LaunchError> {
    read_file(name).or_else(|error| refuse(format!("cannot read {name:?}: {error}")))
}

fn golden(ty: &ArgType, data: &[u8]) -> Result<Vec<Expected>, LaunchError> {
    if elements(ty, data)? * ty.scalars() > MAX_EXPECTED {
        return refuse(format!("at most {MAX_EXPECTED} values of a buffer can be expected"));
    }
    Ok(unpack(ty, data).map(|(scalar, bits)| literal::numerically(scalar, bits)).collect())
}

/// Reads scalars, which may be grouped into one array for each element.
fn read_list<T>(
    ty: &ArgType,
    list: &[Value],
    read: fn(Scalar, &Value) -> Result<T, LaunchError>,
) -> Result<Vec<T>, LaunchError> {
    let mut scalars = Vec::with_capacity(list.len());
    for (at, item) in list.iter().enumerate() {
        match item {
            Value::Array(group) if group.len() != ty.scalars() || scalars.len() % ty.scalars() != 0 => {
                return refuse(format!("an inner list is one whole element, of {}", ty.scalars())).index(at);
            }
            Value::Array(group) => {
                for (within, item) in group.iter().enumerate() {
                    scalars.push(read(ty.field(within).scalar, item).index(within).index(at)?);
                }
            }
            _ => scalars.push(read(ty.field(scalars.len()).scalar, item).index(at)?),
        }
    }
    Ok(scalars)
}

fn pack(ty: &ArgType, list: &[Value]) -> Result<Vec<u8>, LaunchError> {
    let scalars = read_list(ty, list, literal::read)?;
    if scalars.len() % ty.scalars() != 0 {
        return refuse(format!("{} values do not divide into elements of {}", scalars.len(), ty.scalars()));
    }
    let len = scalars.len() / ty.scalars();
    check_size(ty, len)?;
    Ok(lay_out(ty, len, |index, _| scalars[index]))
}

/// One element with `value` in each of its scalars.
fn splat(ty: &ArgType, value: &Value) -> Result<Vec<u8>, LaunchError> {
    let scalars = (0..ty.scalars()).map(|index| literal::read(ty.field(index).scalar, value));
    let scalars = scalars.collect::<Result<Vec<_>, _>>()?;
    Ok(lay_out(ty, 1, |index, _| scalars[index]))
}

fn fill(ty: &ArgType, len: usize, with: Option<&Value>) -> Result<Vec<u8>, LaunchError> {
    let element = match with {
        None => return Ok(vec![0; len * ty.size()]),
        Some(word) if word == INDEX => return Ok(lay_out(ty, len, index_as)),
        Some(Value::Array(values)) => pack(ty, values)?,
        Some(value) => splat(ty, value)
            .or_else(|error| refuse(format!("{error}, or \"{INDEX}\", \"{RANDOM}\" or \"{EDGES}\"")))?,
    };
    if element.len() != ty.size() {
        return refuse(format!("a list here is one whole element, of {}", ty.scalars()));
    }
    Ok(element.repeat(len))
}

fn index_as(index: usize, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Bool => index as u64 & 1,
        _ if scalar.is_float() => scalar.float_bits(index as f64),
        _ => scalar.wrap(index as i128),
    }
}

/// `len` elements, with zeros for padding.
fn lay_out(ty: &ArgType, len: usize, bits: impl Fn(usize, Scalar) -> u64) -> Vec<u8> {
    let mut bytes = vec![0; len * ty.size()];
    for index in 0..len * ty.scalars() {
        let Field { scalar, offset } = ty.field(index);
        scalar.write(bits(index, scalar), &mut bytes[offset..]);
    }
    bytes
}

fn unpack<'a>(ty: &'a ArgType, bytes: &'a [u8]) -> impl Iterator<Item = (Scalar, u64)> + 'a {
    let fields = (0..bytes.len() / ty.size() * ty.scalars()).map(|index| ty.field(index));
    fields.map(|Field { scalar, offset }| (scalar, scalar.read(&bytes[offset..])))
}

/// There is no form for what has a key of its own.
pub fn write(arg: &Arg) -> Option<ArgForm> {
    let typed = |ty: &ArgType| ArgForm { ty: arg_type::write(ty), ..ArgForm::default() };
    let contents = |Buffer { name, ty, bytes, expect }: &Buffer| {
        let expected = |(index, &expected)| literal::write_expected(ty.field(index).scalar, expected);
        let expect = (!expect.is_empty()).then(|| expect.iter().enumerate().map(expected).collect());
        write_contents(ty, bytes, ArgForm { name: name.clone(), expect, ..typed(ty) })
    };
    Some(match arg {
        Arg::Local { ty, len } => ArgForm { kind: Some(Kind::Local), len: Some(*len), ..typed(ty) },
        Arg::Value { ty, bytes } => match write_element(ty, bytes) {
            Some(value) => ArgForm { value: Some(value), ..typed(ty) },
            None => ArgForm { kind: Some(Kind::Value), bytes: Some(hex::encode(bytes)), ..typed(ty) },
        },
        Arg::Buffer(buffer) => contents(buffer),
        Arg::Image { width, buffer } => {
            ArgForm { kind: Some(Kind::Image), width: Some(*width), ..contents(buffer) }
        }
        Arg::Address(buffer) => ArgForm { kind: Some(Kind::Address), ..contents(buffer) },
        Arg::Printed(_) | Arg::GlobalOffset(_) => return None,
    })
}

/// Lists the leading elements, and leaves any run of equal ones at the end to `fill`.
fn write_contents(ty: &ArgType, bytes: &[u8], mut form: ArgForm) -> ArgForm {
    let len = bytes.len() / ty.size();
    let last = &bytes[bytes.len().saturating_sub(ty.size())..];
    let run = bytes.rchunks(ty.size()).take_while(|&element| element == last).count();
    let counts_up = || unpack(ty, bytes).enumerate().all(|(at, (scalar, bits))| bits == index_as(at, scalar));
    let mut listed = bytes;
    if run == len || run > 8 {
        form.fill = write_element(ty, last);
        listed = if form.fill.is_some() { &bytes[..(len - run) * ty.size()] } else { bytes };
    } else if len > 2 && counts_up() && lay_out(ty, len, index_as) == bytes {
        (form.fill, listed) = (Some(INDEX.into()), &[]);
    }
    form.len = form.fill.is_some().then_some(len);
    if !listed.is_empty() {
        form.values = write_list(ty, listed);
        form.bytes = form.values.is_none().then(|| hex::encode(listed));
    }
    form
}

/// Gives nothing where a list would lose what is in the padding.
fn write_list(ty: &ArgType, bytes: &[u8]) -> Option<Vec<Value>> {
    let len = bytes.len() / ty.size();
    if len * ty.scalars() > MAX_LISTED {
        return None;
    }
    let scalars: Vec<_> = unpack(ty, bytes).collect();
    let lossless = lay_out(ty, len, |index, _| scalars[index].1) == bytes;
    lossless.then(|| scalars.iter().map(|&(scalar, bits)| literal::write(scalar, bits)).collect())
}

fn write_element(ty: &ArgType, bytes: &[u8]) -> Option<Value> {
    let list = write_list(ty, bytes)?;
    let first = list.first()?.clone();
    Some(if list.iter().all(|value| *value == first) { first } else { list.into() })
}
