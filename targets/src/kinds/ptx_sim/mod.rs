//! `ptx-sim`, the lab's interpreter for PTX, as a target.

use warpsmith_gen::Case;
use warpsmith_gen::case::{Arg, Mismatch};
use warpsmith_ptx::{Argument, Error, Launch, Module};

use super::nvidia::{self, Grid};
use crate::gap::Gap;
use crate::kind::{Candidate, Kind, Opened, Spec};
use crate::target::{Answer, Description, Job, Target};
use crate::{Api, Form, Outcome, Refusal, Stage};

pub const FAMILY: &str = "ptx-sim";

pub static KIND: Kind = Kind {
    find: |_| vec![Candidate::new(FAMILY, spec())],
    gaps: &[(FAMILY, &[Gap::Simulates, Gap::Interprets])],
    ..Kind::new(FAMILY, open)
};

pub fn spec() -> Spec {
    Spec::new(&KIND, &())
}

fn open(_: &Spec) -> Opened {
    Ok(vec![Box::new(Interpreter)])
}

struct Interpreter;

impl Target for Interpreter {
    fn describe(&self) -> Description {
        Description {
            runs: true,
            device: "Warpsmith's interpreter for PTX".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            ..Description::new(FAMILY, Api::new(Form::Ptx, None), nvidia::capabilities())
        }
    }

    fn attempt(&mut self, job: &Job, enter: &mut dyn FnMut(Stage)) -> Result<Answer, Refusal> {
        if !job.run {
            return Ok(Answer::new(Outcome::Accepted, ""));
        }
        enter(Stage::Run);
        interpret(&job.case, job.bytes())
    }
}

/// Runs the PTX that was made of a case. A fault or a runaway is in [`Answer::undefined`].
pub fn interpret(case: &Case, ptx: &[u8]) -> Result<Answer, Refusal> {
    let undefined =
        |outcome, error: Error| Answer { undefined: vec![error.to_string()], ..Answer::new(outcome, "") };
    Ok(match launched(case, &String::from_utf8_lossy(ptx), Module::run) {
        Ok(buffers) => {
            let (bytes, mut unknown): (Vec<_>, Vec<Vec<u8>>) =
                buffers.into_iter().map(|it| (it.bytes, it.unknown)).unzip();
            unknown.iter_mut().filter(|mask| mask.iter().all(|&bits| bits == 0)).for_each(Vec::clear);
            let [bytes, unknown] = [bytes, unknown].map(|buffers| by_arg(case, buffers));
            Answer { unknown, ..Answer::new(Outcome::Ran(bytes), "") }
        }
        Err(Error::Misfit { key, problem }) => return nvidia::misfit(case, (key, problem)),
        Err(error @ Error::Runaway { .. }) => undefined(Outcome::TimedOut { stage: Stage::Run }, error),
        Err(error @ Error::Fault { .. }) => {
            undefined(Outcome::Unsupported { reason: "the kernel was stopped at its fault".into() }, error)
        }
        Err(error) => Answer::unsupported(error.to_string()),
    })
}

/// One execution of an instruction.
pub struct Executed {
    /// In the PTX, from 1.
    pub line: usize,
    /// What it wrote, if that is one known value.
    pub value: Option<u64>,
}

/// The instructions that computed a wrong output, earliest first. None if the interpreter does not get
/// that value, or the run is too long to record.
pub fn trace(case: &Case, ptx: &str, wrong: &Mismatch) -> Option<Vec<Executed>> {
    let start = case.launch.args.get(wrong.arg)?.buffer()?.ty.field(wrong.index).offset;
    let at = case.launch.args[..wrong.arg].iter().filter(|arg| is_parameter(case, arg)).count();
    let traced = launched(case, ptx, |module, kernel, launch| {
        let trace = module.trace(kernel, launch, at, start..start + wrong.scalar.size())?;
        Ok((trace, wrong.scalar.read(&module.run(kernel, launch)?[at].bytes[start..])))
    });
    let (trace, _) = traced.ok().filter(|&(_, value)| value == wrong.actual)?;
    Some(trace.into_iter().map(|it| Executed { line: it.line as usize, value: it.value }).collect())
}

/// The name under which the PTX holds the case's kernel.
pub fn kernel_in(case: &Case, ptx: &str) -> Option<String> {
    launched(case, ptx, |_, kernel, _| Ok(kernel.into())).ok()
}

fn is_parameter(case: &Case, arg: &Arg) -> bool {
    !matches!(arg, Arg::Local { .. }) || nvidia::dynamic_shared(case).is_none()
}

/// From one for each parameter to one for each arg.
fn by_arg(case: &Case, buffers: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut buffers = buffers.into_iter();
    let of = |arg| is_parameter(case, arg).then(|| buffers.next()).flatten().unwrap_or_default();
    case.launch.args.iter().map(of).collect()
}

fn launched<T>(
    case: &Case,
    ptx: &str,
    run: impl FnOnce(&Module, &str, &Launch) -> Result<T, Error>,
) -> Result<T, Error> {
    let misfit = |(key, problem)| Error::Misfit { key, problem };
    let module = Module::parse(ptx)?;
    let kernel = nvidia::entry(&case.launch, &module.kernels().collect::<Vec<_>>()).map_err(misfit)?;
    let Grid { blocks, threads } = Grid::of(&case.launch).map_err(misfit)?;
    let arguments = case.launch.args.iter().filter(|arg| is_parameter(case, arg)).map(|arg| match arg {
        Arg::Buffer(buffer) => Argument::Buffer(&buffer.bytes),
        Arg::Value { bytes, .. } => Argument::Value(bytes),
        Arg::Local { ty, len } => Argument::Shared(ty.size() * len),
        _ => unreachable!("`Grid::of` has refused any other arg"),
    });
    let mut launch = Launch::new(blocks, threads, arguments.collect());
    launch.dynamic_shared = nvidia::dynamic_shared(case).unwrap_or(0);
    run(&module, kernel, &launch)
}
