//! `glsl_frontend`, whose compiler runs in this process. Only its edges count, so libFuzzer's `cov`
//! is the coverage of glslang and SPIRV-Tools.

use std::hash::{DefaultHasher, Hasher};
use std::sync::LazyLock;
use std::{env, fmt};

use anyhow::anyhow;
use libfuzzer_sys::fuzzer_mutate;
use warpsmith_gen::case::{Optimisation, Origin};
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::{Case, Language, Launch};
use warpsmith_oracle::Attempt;
use warpsmith_oracle::fuzz::{InProcess, Trial, shader_of, signals};

use crate::counters::{self, unobserved};
use crate::ledger::Ledger;
use crate::session::{Fared, Session};
use crate::{Harness, moves, mutators, or_exit, settings, whole_input};

/// The fuzzers that `scripts/bench-fuzz-edges` compares. They compile, and judge nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contestant {
    /// This target as it is.
    Guided,
    /// The same shaders, but no input is like the one that it was made from.
    Blind,
    /// An input is a shader's text, and libFuzzer mutates its bytes.
    Bytes,
}

static CONTESTANT: LazyLock<Option<Contestant>> = LazyLock::new(|| {
    Some(match env::var("WARPSMITH_BENCH").ok()?.as_str() {
        "guided" => Contestant::Guided,
        "blind" => Contestant::Blind,
        "bytes" => Contestant::Bytes,
        _ => or_exit(Err(anyhow!("WARPSMITH_BENCH is guided, blind or bytes"))),
    })
});

/// A crash here ends the run. Where one must not, a worker meets each shader first.
static IS_SCREENED: LazyLock<bool> =
    LazyLock::new(|| or_exit(Ledger::open()).knows_a_fatal_fault_of("shaderc") || settings::keep_going());

thread_local! {
    static SHADERC: InProcess = or_exit(InProcess::new());
}

pub struct Input<'a>(&'a [u8]);

whole_input!(Input<'a>);

impl Input<'_> {
    pub fn run(self) {
        if let Some(contestant) = *CONTESTANT {
            let (case, level) = unobserved(|| self.entry_of(contestant));
            // A restart after each crash would cost most to the contestant that finds most.
            let route = SHADERC.with(|shaderc| shaderc.route(level));
            if unobserved(|| or_exit(Session::of(Harness::GlslFrontend).survives(&route, &case))) {
                compile(&case, level);
            }
            return;
        }
        let (trial, level) = unobserved(|| self.trial());
        if unobserved(|| *IS_SCREENED && self.fails_in_a_worker(&trial)) {
            return;
        }
        let attempt = compile(&trial.case, level);
        unobserved(|| self.judge(&trial, attempt));
    }

    fn trial(&self) -> (Trial, Optimisation) {
        let (trial, level) = shader_of(self.0);
        (Trial { routes: vec![SHADERC.with(|shaderc| shaderc.route(level))], ..trial }, level)
    }

    fn judge(&self, trial: &Trial, attempt: Attempt) {
        counters::raise(signals(trial, &attempt));
        let Some(failure) = trial.failure(attempt) else { return };
        let (verdict, Attempt { outcome, log, .. }) = (failure.verdict, failure.attempt);
        assert!(
            self.fails_in_a_worker(trial),
            "{verdict} from this build of shaderc, and not from that in the warpsmith binary: {outcome:?}\n{log}"
        );
    }

    /// A failure there is settled like that of any other target.
    fn fails_in_a_worker(&self, trial: &Trial) -> bool {
        or_exit(Session::of(Harness::GlslFrontend).run(trial, self.0)) != Fared::Passed
    }

    fn entry_of(&self, contestant: Contestant) -> (Case, Optimisation) {
        let mut hasher = DefaultHasher::new();
        hasher.write(self.0);
        let (trial, level) = match contestant {
            Contestant::Guided => shader_of(self.0),
            Contestant::Blind => shader_of(&bytes_of_seed(hasher.finish())[..self.0.len().clamp(1, 1 << 15)]),
            Contestant::Bytes => {
                let case = Case {
                    language: Language::Glsl,
                    source: self.0.into(),
                    launch: Launch::default(),
                    origin: Origin::User,
                };
                let levels = [
                    Optimisation::None,
                    Optimisation::Performance,
                    Optimisation::Size,
                    Optimisation::Performance,
                ];
                return (case, levels[hasher.finish() as usize % levels.len()]);
            }
        };
        (trial.case, level)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.trial().0)
    }
}

fn compile(case: &Case, level: Optimisation) -> Attempt {
    let attempt = or_exit(SHADERC.with(|shaderc| shaderc.attempt(case, level)));
    unobserved(moves::credit);
    attempt
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    match *CONTESTANT {
        Some(Contestant::Bytes) => fuzzer_mutate(data, size, max_size),
        Some(Contestant::Blind) => mutators::program(data, size, max_size, seed),
        Some(Contestant::Guided) | None => moves::next(data, size, max_size, seed),
    }
}
