//! A front end's level of optimisation, as the options of its step.

use warpsmith_gen::case::Optimisation;

/// Least first.
const LEVELS: [(Optimisation, &[&str]); 3] =
    [(Optimisation::None, &[]), (Optimisation::Size, &["-Os"]), (Optimisation::Performance, &["-O"])];

pub fn options_of(level: Optimisation) -> Vec<String> {
    let row = LEVELS.iter().filter(|(known, _)| *known == level);
    row.flat_map(|(_, words)| words.iter().map(|word| word.to_string())).collect()
}

/// The level, if the options say that and no more.
pub fn level_of(options: &[String]) -> Option<Optimisation> {
    LEVELS.iter().find(|(_, words)| words.iter().eq(options)).map(|(level, _)| *level)
}

/// The first `count` levels.
pub(super) fn first(count: usize) -> Vec<Vec<String>> {
    LEVELS.iter().take(count).map(|(level, _)| options_of(*level)).collect()
}
