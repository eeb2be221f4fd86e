//! Reading and replacing files that are the user's: through their symlinks, and keeping their modes and owners.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};
use tempfile::NamedTempFile;

use crate::api::{Code, Error, Result};

/// The file that a path leads to, even through symlinks to what does not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    match (path.canonicalize(), path.parent(), path.components().next_back()) {
        (Err(cause), Some(parent), Some(name)) if cause.kind() == ErrorKind::NotFound => {
            let folder = resolve(parent)?;
            folder
                .join(name)
                .read_link()
                .map_or_else(|_| Ok(folder.join(name)), |destination| resolve(&folder.join(destination)))
        }
        (resolved, ..) => resolved.map_err(Error::file(path)),
    }
}

/// None if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(meta) if !meta.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => fs::read(path),
    };
    String::from_utf8(bytes.map_err(Error::file(path))?).map(Some).map_err(|cause| {
        let line = cause.as_bytes()[..cause.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        let message = format!("{}, line {line}: this is not UTF-8 text.", path.display());
        Error::new(Code::SettingsInvalid, message, "Save the file as UTF-8 and try again.")
    })
}

/// Goes by the mode as well as by the system's answer, which for root is always yes.
pub fn check_writable(target: &Path) -> Result<()> {
    let folder = target.ancestors().skip(1).find(|folder| folder.exists());
    for path in folder.into_iter().chain([target]) {
        let Ok(meta) = path.metadata() else { continue };
        if meta.permissions().readonly() || access(path, Access::WRITE_OK).is_err() {
            let message = format!("{} is read-only, so aboard has not changed it.", path.display());
            let hint = "Make it writable and try again. If a tool such as Nix generates it, change it there.";
            return Err(Error::new(Code::SettingsReadOnly, message, hint));
        }
    }
    Ok(())
}

/// The folders above a file that are not there, innermost first.
pub fn missing_folders(target: &Path) -> impl Iterator<Item = PathBuf> {
    target.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned)
}

/// A file's next contents, on disk beside it. Dropping this removes them.
pub struct Staged<'a> {
    draft: NamedTempFile,
    target: &'a Path,
    text: &'a str,
}

pub fn stage<'a>(target: &'a Path, text: &'a str) -> Result<Staged<'a>> {
    let write = || {
        let folder = target.parent().unwrap_or(target);
        let old = target.metadata().ok();
        fs::create_dir_all(folder)?;
        // The umask narrows a new file's mode. Settings may hold secrets, so a copy starts private.
        let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
        let mut draft = tempfile::Builder::new().prefix(".aboard-").permissions(mode).tempfile_in(folder)?;
        if let Some(old) = old {
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(Staged { draft, target, text })
    };
    write().map_err(Error::file(target))
}

impl Staged<'_> {
    pub fn commit(self) -> Result<()> {
        let Staged { draft, target, text } = self;
        // A rename would part a file from its hard links, and cannot replace one that is mounted into a container.
        let in_place = || {
            let mut file = OpenOptions::new().write(true).open(target)?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)?;
            file.sync_all()
        };
        let written = if target.metadata().is_ok_and(|meta| meta.nlink() > 1) {
            drop(draft);
            in_place()
        } else {
            match draft.persist(target).map_err(io::Error::from) {
                Err(cause) if cause.kind() == ErrorKind::ResourceBusy => in_place(),
                renamed => renamed.and_then(|_| File::open(target.parent().unwrap_or(target))?.sync_all()),
            }
        };
        written.map_err(Error::file(target))
    }
}
