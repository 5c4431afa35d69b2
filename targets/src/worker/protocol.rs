//! What the lab and a worker say to each other, over a socket that carries nothing else.
//!
//! Both ends are the same build, so the format needs no version.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpsmith_gen::capabilities::SpirvVersion;
use warpsmith_gen::case::{Arg, ArgType, Buffer, Constant, Field, Origin};
use warpsmith_gen::{Case, Feature, Language, Launch, MatrixShape, Requirements, Scalar};

use crate::spirv::Slot;
use crate::target::{Answer, Artifact, Description, Job};
use crate::{Outcome, Refusal, Stage};

/// Starts every message, so that a driver's stray write is noticed.
const MARK: [u8; 4] = *b"warp";
const HEADER: usize = MARK.len() + size_of::<u64>();

/// From a worker. The lab sends a [`Spec`](crate::kind::Spec) and then [`Request`]s.
#[derive(Serialize, Deserialize)]
pub struct Report {
    /// All that the worker and its finished children have used so far.
    pub cpu: Duration,
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Opened(Result<Vec<Description>, String>),
    Entered(Stage),
    /// It is ready to launch, and waits for [`Go`].
    AwaitsTurn,
    /// Its kernel has ended well, so the device is free while it tidies up. It waits for [`Go`].
    EndsTurn,
    Finished(Result<Packed, Refusal>),
}

#[derive(Serialize, Deserialize)]
pub struct Go;

/// An answer whose buffers travel as blocks rather than byte by byte.
#[derive(Serialize, Deserialize)]
pub struct Packed(Answer, Vec<ByteBuf>);

impl From<Answer> for Packed {
    fn from(mut answer: Answer) -> Packed {
        let buffers = match &mut answer.outcome {
            Outcome::Ran(buffers) => buffers.drain(..).map(ByteBuf::from).collect(),
            _ => Vec::new(),
        };
        Packed(answer, buffers)
    }
}

impl From<Packed> for Answer {
    fn from(Packed(mut answer, blocks): Packed) -> Answer {
        if let Outcome::Ran(buffers) = &mut answer.outcome {
            buffers.extend(blocks.into_iter().map(ByteBuf::into_vec));
        }
        answer
    }
}

/// A [`Job`] for one of the worker's devices. A case's own stored form is text, and far slower.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub device: usize,
    run: bool,
    in_turn: bool,
    own_options: Vec<String>,
    input: Option<Artifact>,
    slots: Vec<Slot>,
    language: Language,
    origin: Origin,
    source: ByteBuf,
    options: String,
    entry: Option<String>,
    sizes: [Vec<u32>; 3],
    args: Vec<(Passing, Element, ByteBuf)>,
    spec_constants: BTreeMap<u32, Constant>,
    push_constants: Vec<Constant>,
    spirv: Option<SpirvVersion>,
    requires: (BTreeSet<Feature>, Option<u32>, BTreeSet<MatrixShape>),
}

#[derive(Serialize, Deserialize)]
enum Passing {
    Buffer,
    Value,
    Local(usize),
    Image(u32),
    Address,
    Printed,
    GlobalOffset(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
enum Element {
    Vector(Scalar, u8),
    Struct(Vec<(Scalar, usize)>, usize),
}

impl Request {
    pub fn new(device: usize, job: &Job) -> Request {
        let Job { case: Case { language, source, launch, origin }, run, in_turn, options, input, slots } =
            job;
        let Requirements { features, subgroup_size, matrix_shapes } = launch.requires.clone();
        Request {
            device,
            run: *run,
            in_turn: *in_turn,
            own_options: options.clone(),
            input: input.clone(),
            slots: slots.clone(),
            language: *language,
            origin: *origin,
            source: ByteBuf::from(source.to_vec()),
            options: launch.options.clone(),
            entry: launch.entry.clone(),
            sizes: [launch.global.clone(), launch.local.clone(), launch.groups.clone()],
            args: launch.args.iter().map(pack_arg).collect(),
            spec_constants: launch.spec_constants.clone(),
            push_constants: launch.push_constants.clone(),
            spirv: launch.spirv,
            requires: (features, subgroup_size, matrix_shapes),
        }
    }

    pub fn into_job(self) -> Job {
        let [global, local, groups] = self.sizes;
        let (features, subgroup_size, matrix_shapes) = self.requires;
        let launch = Launch {
            options: self.options,
            entry: self.entry,
            global,
            local,
            groups,
            args: self.args.into_iter().map(unpack_arg).collect(),
            spec_constants: self.spec_constants,
            push_constants: self.push_constants,
            spirv: self.spirv,
            requires: Requirements { features, subgroup_size, matrix_shapes },
            ..Launch::default()
        };
        let source = self.source.into_vec().into();
        let case = Case { language: self.language, source, launch, origin: self.origin };
        Job {
            case,
            run: self.run,
            in_turn: self.in_turn,
            options: self.own_options,
            input: self.input,
            slots: self.slots,
        }
    }
}

fn pack_arg(arg: &Arg) -> (Passing, Element, ByteBuf) {
    let (passing, ty, bytes) = match arg {
        Arg::Buffer(buffer) => (Passing::Buffer, &buffer.ty, buffer.bytes.clone()),
        Arg::Value { ty, bytes } => (Passing::Value, ty, bytes.clone()),
        Arg::Local { ty, len } => (Passing::Local(*len), ty, Vec::new()),
        Arg::Image { width, buffer } => (Passing::Image(*width), &buffer.ty, buffer.bytes.clone()),
        Arg::Address(buffer) => (Passing::Address, &buffer.ty, buffer.bytes.clone()),
        Arg::Printed(buffer) => (Passing::Printed, &buffer.ty, buffer.bytes.clone()),
        Arg::GlobalOffset(offset) => {
            (Passing::GlobalOffset(offset.clone()), &ArgType::scalar(Scalar::U32), Vec::new())
        }
    };
    let element = match ty {
        ArgType::Vector { scalar, width } => Element::Vector(*scalar, *width),
        ArgType::Struct { fields, size } => {
            Element::Struct(fields.iter().map(|field| (field.scalar, field.offset)).collect(), *size)
        }
    };
    (passing, element, bytes.into())
}

fn unpack_arg((passing, element, bytes): (Passing, Element, ByteBuf)) -> Arg {
    let ty = match element {
        Element::Vector(scalar, width) => ArgType::Vector { scalar, width },
        Element::Struct(fields, size) => {
            let fields = fields.into_iter().map(|(scalar, offset)| Field { scalar, offset }).collect();
            ArgType::Struct { fields, size }
        }
    };
    let bytes = bytes.into_vec();
    let buffer = |ty, bytes| Buffer { name: None, ty, bytes, expect: Vec::new() };
    match passing {
        Passing::Buffer => Arg::Buffer(buffer(ty, bytes)),
        Passing::Image(width) => Arg::Image { width, buffer: buffer(ty, bytes) },
        Passing::Address => Arg::Address(buffer(ty, bytes)),
        Passing::Printed => Arg::Printed(buffer(ty, bytes)),
        Passing::GlobalOffset(offset) => Arg::GlobalOffset(offset),
        Passing::Value => Arg::Value { ty, bytes },
        Passing::Local(len) => Arg::Local { ty, len },
    }
}

pub fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; HEADER]).map_err(io::Error::other)?;
    let length = (frame.len() - HEADER) as u64;
    frame[..MARK.len()].copy_from_slice(&MARK);
    frame[MARK.len()..HEADER].copy_from_slice(&length.to_le_bytes());
    socket.write_all(&frame)
}

/// Bytes received that do not yet make a whole message.
#[derive(Default)]
pub struct Inbox(Vec<u8>);

impl Inbox {
    /// Reads once. It is an error if the other end has gone.
    pub fn fill(&mut self, mut socket: impl Read) -> io::Result<()> {
        let mut block = [0; 1 << 16];
        match socket.read(&mut block) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => self.0.extend_from_slice(&block[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The next message, if all of it is here.
    pub fn take<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some((header, rest)) = self.0.split_first_chunk::<HEADER>() else { return Ok(None) };
        let length = header.strip_prefix(&MARK).ok_or(io::ErrorKind::InvalidData)?;
        let length = Scalar::U64.read(length) as usize;
        let Some(body) = rest.get(..length) else { return Ok(None) };
        let message = postcard::from_bytes(body).map_err(io::Error::other)?;
        self.0 = self.0.split_off(HEADER + length);
        Ok(Some(message))
    }

    /// Waits for the next message.
    pub fn receive<T: DeserializeOwned>(&mut self, mut socket: impl Read) -> io::Result<T> {
        loop {
            match self.take()? {
                Some(message) => return Ok(message),
                None => self.fill(&mut socket)?,
            }
        }
    }
}
