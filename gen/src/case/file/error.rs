//! A refusal that names the key at fault. The path grows as the error travels outward.

use std::fmt;

/// What is wrong with a launch, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LaunchError {
    /// Such as `args[1].expect[3]`. Empty where the file as a whole is at fault.
    pub key: String,
    pub problem: String,
}

impl fmt::Display for LaunchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LaunchError { key, problem } = self;
        let text = if key.is_empty() { problem } else { &format!("{key}: {problem}") };
        // Both may quote the file, and the message has to stay on one line.
        f.write_str(&text.replace(char::is_control, " "))
    }
}

impl From<serde_path_to_error::Error<serde_json::Error>> for LaunchError {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> LaunchError {
        let key = error.path().to_string().trim_end_matches(['.', '?']).into();
        LaunchError { key, problem: error.inner().to_string() }
    }
}

pub(super) fn refuse<T>(problem: impl fmt::Display) -> Result<T, LaunchError> {
    Err(LaunchError { key: String::new(), problem: problem.to_string() })
}

/// Says where in its parent the value at fault lies.
pub(super) trait Within {
    fn key(self, key: &str) -> Self;
    fn index(self, index: usize) -> Self;
}

impl<T> Within for Result<T, LaunchError> {
    fn key(self, outer: &str) -> Self {
        self.map_err(|LaunchError { key, problem }| {
            let dot = if key.is_empty() || key.starts_with('[') { "" } else { "." };
            LaunchError { key: format!("{outer}{dot}{key}"), problem }
        })
    }

    fn index(self, index: usize) -> Self {
        if self.is_ok() { self } else { self.key(&format!("[{index}]")) }
    }
}
