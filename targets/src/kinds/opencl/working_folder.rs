//! PoCL dumps graphs into the current folder as it fails, which is the user's. Only a build needs
//! that folder, for a relative `-I`.

use std::env;
use std::path::PathBuf;

/// Keeps the worker in its temporary folder until dropped.
pub struct InTemporaryFolder(PathBuf);

impl InTemporaryFolder {
    pub fn enter() -> Option<InTemporaryFolder> {
        let back = env::current_dir().ok()?;
        env::set_current_dir(env::temp_dir()).ok().map(|()| InTemporaryFolder(back))
    }
}

impl Drop for InTemporaryFolder {
    fn drop(&mut self) {
        // If the folder is gone, so are its headers, and the next build says so.
        let _ = env::set_current_dir(&self.0);
    }
}
