//! `parsers`: every reader of the lab's own gets every input. None may panic, whatever it is given.

use std::sync::LazyLock;
use std::{fmt, fs, io};

use arbitrary::Unstructured;
use walkdir::WalkDir;
use warpsmith_gen::case::{Origin, options};
use warpsmith_gen::mutate::mutate_any;
use warpsmith_gen::syntax::Tree;
use warpsmith_gen::{Case, Language, Launch};
use warpsmith_oracle::diagnostic;
use warpsmith_oracle::target::spirv::Interface;

use crate::{mutators, settings, whole_input};

/// The logs, launch files and kernels in `corpora/`, to start from.
static EXAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let files = WalkDir::new(settings::checkout().join("corpora")).sort_by_file_name().into_iter().flatten();
    files.filter_map(|file| fs::read(file.path()).ok()).collect()
});

pub struct Input<'a>(&'a [u8]);

whole_input!(Input<'a>);

impl Input<'_> {
    pub fn run(self) {
        let text = String::from_utf8_lossy(self.0);
        log(&text);
        launch_file(self.0);
        _ = options::split(&text);
        source(self.0, Language::OpenCl);
        source(self.0, Language::Glsl);
        let words: Vec<_> = self.0.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Interface::of(&words, &Default::default());
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.0))
    }
}

fn log(text: &str) {
    for said in diagnostic::parse(text).into_iter().chain(diagnostic::parse_pasted(text).0) {
        diagnostic::normalise(&said.message);
    }
}

/// What is read must be written so that it reads the same again.
fn launch_file(bytes: &[u8]) {
    // A few digits rightly make a buffer of a gigabyte, which libFuzzer would take for a fault.
    let is_long = |after: &[u8]| {
        after.iter().skip_while(|it| !it.is_ascii_digit()).take_while(|it| it.is_ascii_digit()).count() > 4
    };
    if (0..bytes.len()).any(|at| {
        bytes[at..].strip_prefix(b"len\"").or(bytes[at..].strip_prefix(b"size\"")).is_some_and(is_long)
    }) {
        return;
    }
    let read = |json: &[u8]| Launch::from_json(json, |_| Err(io::ErrorKind::NotFound.into()));
    if let Ok(launch) = read(bytes) {
        let again = read(launch.to_json().as_bytes()).expect("a written launch file can be read");
        assert!(again == launch, "a launch file changed when it was written:\n{}", launch.to_json());
    }
}

fn source(bytes: &[u8], language: Language) {
    let case = Case { language, source: bytes.into(), launch: Launch::default(), origin: Origin::User };
    let tree = Tree::of(&case);
    assert!(tree.nodes().all(|node| bytes.get(node.span()).is_some()), "a node lies outside the source");
    mutate_any(&case, &mut Unstructured::new(bytes));
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutators::bytes_or_example(&EXAMPLES, data, size, max_size, seed)
}
