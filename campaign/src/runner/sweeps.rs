//! Keeps each sweep that has been enumerated, since targets with the same capabilities have the same.

use std::sync::{Arc, Mutex};

use warpsmith_gen::sweep::Sweep;
use warpsmith_gen::{Capabilities, Language};

use crate::threads::lock;

pub(super) fn of(language: Language, capabilities: &Capabilities) -> Arc<Sweep> {
    static MADE: Mutex<Vec<(Language, Capabilities, Arc<Sweep>)>> = Mutex::new(Vec::new());
    let mut made = lock(&MADE);
    if let Some((.., sweep)) = made.iter().find(|made| made.0 == language && made.1 == *capabilities) {
        return sweep.clone();
    }
    let sweep = Arc::new(Sweep::among(language, capabilities, made.iter().map(|(.., sweep)| &**sweep)));
    made.push((language, capabilities.clone(), sweep.clone()));
    sweep
}
