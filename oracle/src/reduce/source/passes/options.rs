//! Removes build options. Those that stay keep their spelling, since drivers differ on quotes.

use itertools::Itertools;
use warpsmith_gen::case::options;
use warpsmith_gen::{Case, Launch};

use super::super::edit::Edit;

pub fn each(case: &Case) -> Vec<Edit> {
    let written = as_written(&case.launch.options);
    let without = |at| [&written[..at], &written[at + 1..]].concat().join(" ");
    let alternatives = [String::new()].into_iter().chain((0..written.len()).map(without));
    alternatives.map(|options| Edit::launch(Launch { options, ..case.launch.clone() })).collect()
}

/// Once the headers are copied in, their folders only give away where the user keeps them.
pub fn folders(case: &Case) -> Vec<Edit> {
    let (folders, rest): (Vec<_>, Vec<_>) =
        as_written(&case.launch.options).into_iter().partition(|option| option.starts_with("-I"));
    let launch = Launch { options: rest.join(" "), ..case.launch.clone() };
    if folders.is_empty() { Vec::new() } else { vec![Edit::launch(launch)] }
}

/// Each option with its argument and its quotes.
fn as_written(options: &str) -> Vec<String> {
    let is_complete =
        |option: &str| options::split(option).is_ok() && !["-D", "-U", "-I"].contains(&option.trim());
    let join = |option: String, next: String| {
        if is_complete(&option) { Err((option, next)) } else { Ok(option + &next) }
    };
    let pieces = options.split_inclusive(char::is_whitespace).map(String::from).coalesce(join);
    pieces.map(|option| option.trim().to_owned()).filter(|option| !option.is_empty()).collect()
}
