//! How every crate reads a user's file and rewrites its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use nix::sys::statvfs::statvfs;

/// Replaces a file whole or not at all, whatever befalls the disk or the process. It keeps its
/// permissions, and a symbolic link still leads to it.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(contents.as_ref())?;
    file.commit()
}

/// Reads a file of at most `limit` bytes.
pub fn read_within(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > limit as u64 {
        return Err(too_large());
    }
    // A pipe has no length to go by.
    let mut bytes = Vec::new();
    if file.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Whether a folder's disk has this many bytes free. One that reports no size has room.
pub fn has_room(folder: &Path, bytes: u64) -> io::Result<bool> {
    let disk = statvfs(folder)?;
    Ok(disk.blocks() == 0 || disk.blocks_available().saturating_mul(disk.fragment_size()) >= bytes)
}

pub(crate) fn check_temporary_room(bytes: u64) -> io::Result<()> {
    let folder = std::env::temp_dir();
    let full =
        || format!("the temporary folder {} is full: free some space, or set TMPDIR", folder.display());
    has_room(&folder, bytes)?.then_some(()).ok_or_else(|| io::Error::new(io::ErrorKind::StorageFull, full()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_temporary_folder_without_room_is_named() {
        check_temporary_room(1).unwrap();
        let complaint = check_temporary_room(u64::MAX).unwrap_err().to_string();
        assert!(complaint.contains(&format!("{} is full", std::env::temp_dir().display())), "{complaint}");
    }

    #[test]
    fn a_reader_keeps_the_old_file_and_a_link_leads_to_the_new() {
        let folder = tempfile::tempdir().unwrap();
        let [path, link] = ["file", "link"].map(|name| folder.path().join(name));
        replace(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&path, &link).unwrap();
        let reader = File::open(&path).unwrap();
        replace(&link, "new").unwrap();
        assert_eq!([io::read_to_string(reader).unwrap(), fs::read_to_string(&path).unwrap()], ["old", "new"]);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink() && fs::read_dir(&folder).unwrap().count() == 2);
        assert!(replace(folder.path(), "").unwrap_err().to_string().contains("not a regular file"));
    }
}
