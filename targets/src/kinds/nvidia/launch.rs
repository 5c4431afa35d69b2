//! Reads a launch as CUDA would have it: a kernel's name in its module, and a grid of blocks.

use cpp_demangle::{DemangleOptions, Symbol};
use warpsmith_gen::case::{Arg, Origin};
use warpsmith_gen::{Case, Launch};

use crate::target::Answer;
use crate::{Form, Outcome, Refusal, Stage};

/// The widest block that is chosen where a launch gives none.
const CHOSEN_BLOCK: u32 = 128;

/// A key of the launch file, and why it does not fit the kernel.
pub type Misfit = (String, String);

pub fn misfit(case: &Case, (key, problem): Misfit) -> Result<Answer, Refusal> {
    match case.origin {
        Origin::User => Err(Refusal::Misfit { key, problem }),
        // A mutation may well change the parameters, and then only acceptance is judged.
        Origin::Mutant => Ok(Answer::new(Outcome::Accepted, "")),
        Origin::Generated => {
            Ok(Answer::new(Outcome::Rejected { stage: Stage::Link }, format!("error: {key}: {problem}\n")))
        }
    }
}

pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
}

impl Grid {
    pub fn of(Launch { global, local, args, .. }: &Launch) -> Result<Grid, Misfit> {
        let misfit = |key: &str, problem: &str| Err((key.into(), problem.into()));
        if !args.iter().all(|arg| matches!(arg, Arg::Buffer(_) | Arg::Value { .. } | Arg::Local { .. })) {
            return misfit("args", "PTX is run with no images, offsets or printed text");
        }
        if !(1..=3).contains(&global.len()) || global.contains(&0) {
            return misfit("global", "it needs one to three sizes above 0");
        }
        if !local.is_empty() && (local.len() != global.len() || local.contains(&0)) {
            return misfit("local", "it needs a size above 0 for each of `global`");
        }
        let padded = |sizes: &[u32]| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1));
        let chosen = (1..=CHOSEN_BLOCK).rfind(|&size| global[0].is_multiple_of(size)).unwrap_or(1);
        let (all, threads) = (padded(global), if local.is_empty() { [chosen, 1, 1] } else { padded(local) });
        if (0..3).any(|axis| !all[axis].is_multiple_of(threads[axis])) {
            return misfit("local", "it does not divide `global`");
        }
        Ok(Grid { blocks: [0, 1, 2].map(|axis| all[axis] / threads[axis]), threads })
    }
}

/// The bytes of `extern __shared__` memory, which a launch gives as an arg that is no parameter. None
/// for a language in which such an arg is a parameter.
pub fn dynamic_shared(case: &Case) -> Option<usize> {
    let size = |arg: &Arg| if let Arg::Local { ty, len } = arg { ty.size() * len } else { 0 };
    (Form::source_in(case.language) == Form::Cuda).then(|| case.launch.args.iter().map(size).sum())
}

/// The kernel to run, among the `names` that a module has. C++ has mangled any that is not `extern "C"`.
pub fn entry<'a>(launch: &Launch, names: &[&'a str]) -> Result<&'a str, Misfit> {
    let is_it =
        |name: &&&str| launch.entry.as_ref().is_none_or(|entry| entry == **name || *entry == plain(name));
    match names.iter().filter(is_it).collect::<Vec<_>>()[..] {
        [name] => Ok(name),
        _ if names.is_empty() => Err(("entry".into(), "the source has no kernel".into())),
        _ => {
            let names: Vec<_> = names.iter().map(|name| plain(name)).collect();
            Err(("entry".into(), format!("it must name one of the kernels: {}", names.join(", "))))
        }
    }
}

fn plain(name: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let symbol = Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_found_under_its_mangled_name() {
        let named = |name: &str| Launch { entry: Some(name.into()), ..Launch::default() };
        let names = ["f", "_Z5scalePfi"];
        assert_eq!(entry(&named("scale"), &names), Ok("_Z5scalePfi"));
        assert_eq!(
            entry(&Launch::default(), &names).unwrap_err().1,
            "it must name one of the kernels: f, scale"
        );
    }

    #[test]
    fn global_counts_threads() {
        let grid = |global: &[u32], local: &[u32]| {
            let launch = Launch { global: global.into(), local: local.into(), ..Launch::default() };
            Grid::of(&launch).map(|grid| (grid.blocks, grid.threads)).map_err(|(key, _)| key)
        };
        assert_eq!(grid(&[64, 6], &[32, 2]), Ok(([2, 3, 1], [32, 2, 1])));
        assert_eq!(grid(&[1000], &[]), Ok(([8, 1, 1], [125, 1, 1])));
        assert_eq!(grid(&[10], &[4]), Err("local".into()));
    }
}
