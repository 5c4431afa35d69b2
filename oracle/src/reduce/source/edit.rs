//! An edit is one thing that a pass proposes. Several may be tried at once.

use std::ops::Range;

use itertools::Itertools;
use warpsmith_gen::syntax::{TokenKind, tokens};
use warpsmith_gen::{Case, Launch};

#[derive(Default)]
pub struct Edit {
    /// Bytes of the source, and what takes their place.
    pub splices: Vec<(Range<usize>, Vec<u8>)>,
    /// An arg that goes with its parameter.
    pub dropped_arg: Option<usize>,
    pub launch: Option<Box<Launch>>,
}

impl Edit {
    pub fn replace(span: Range<usize>, text: impl Into<Vec<u8>>) -> Edit {
        Edit::default().and(span, text)
    }

    pub fn delete(span: Range<usize>) -> Edit {
        Edit::replace(span, "")
    }

    pub fn launch(launch: Launch) -> Edit {
        Edit { launch: Some(Box::new(launch)), ..Edit::default() }
    }

    pub fn and(mut self, span: Range<usize>, text: impl Into<Vec<u8>>) -> Edit {
        self.splices.push((span, text.into()));
        self
    }
}

/// Where splices overlap, the one that starts first is made.
pub fn apply(case: &Case, edits: &[Edit]) -> Case {
    let splices = edits.iter().flat_map(|edit| &edit.splices);
    let (mut source, mut copied) = (Vec::new(), 0);
    for (span, text) in splices.sorted_by_key(|(span, _)| (span.start, usize::MAX - span.end)) {
        if span.start >= copied {
            append(&mut source, &case.source[copied..span.start]);
            append(&mut source, text);
            copied = span.end;
        }
    }
    append(&mut source, &case.source[copied..]);

    let mut launch = edits.iter().find_map(|edit| edit.launch.as_deref()).unwrap_or(&case.launch).clone();
    for arg in edits.iter().filter_map(|edit| edit.dropped_arg).sorted().rev() {
        launch.args.remove(arg);
    }
    Case { language: case.language, source: source.into(), launch, origin: case.origin }
}

/// Keeps two words from running into one.
fn append(source: &mut Vec<u8>, text: &[u8]) {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    if source.last().is_some_and(in_word) && text.first().is_some_and(in_word) {
        source.push(b' ');
    }
    source.extend_from_slice(text);
}

/// How large a case is. Every step must lower it, so that reduction ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    pub tokens: usize,
    /// A constant is simpler than a name.
    words: usize,
    letters: usize,
    launch: u64,
}

impl Weight {
    pub fn of(case: &Case) -> Weight {
        let (tokens, launch) = (tokens(&case.source), &case.launch);
        let sizes =
            launch.global.iter().chain(&launch.local).chain(&launch.groups).map(|&size| u64::from(size));
        let args = launch.args.iter().map(|arg| 1 + arg.buffer().map_or(0, |buffer| buffer.bytes.len()));
        let rest = args.sum::<usize>() + launch.options.len() + launch.spec_constants.len();
        Weight {
            tokens: tokens.len(),
            words: tokens.iter().filter(|token| token.kind == TokenKind::Word).count(),
            letters: tokens.iter().map(|token| token.text.len()).sum(),
            launch: sizes.sum::<u64>() + rest as u64,
        }
    }
}
