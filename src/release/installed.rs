//! The files that installing aboard puts under a prefix, such as `~/.local`. An archive has the same layout.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use flate2::read::GzDecoder;

use super::invalid_release;
use crate::api::{Error, Result};
use crate::harness::executable::Version;
use crate::home::{Env, program};

const LAUNCHER: &str = "aboard-launcher-herdr";
const MAN_PAGES: &str = "share/man/man1";
const COMPLETIONS: [&str; 3] = [
    "share/bash-completion/completions/aboard",
    "share/fish/vendor_completions.d/aboard.fish",
    "share/zsh/site-functions/_aboard",
];
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Installed {
    pub program: PathBuf,
    bin: PathBuf,
    prefix: PathBuf,
}

impl Installed {
    pub fn of(env: &Env) -> Installed {
        let program = env.exe.canonicalize().unwrap_or_else(|_| env.exe.clone());
        let above = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let bin = above(&program);
        Installed { program, prefix: above(&bin), bin }
    }

    /// The launcher and the completion scripts, where they are installed.
    pub fn companions(&self) -> Vec<PathBuf> {
        let completions = COMPLETIONS.map(|path| self.prefix.join(path));
        [self.bin.join(LAUNCHER)].into_iter().chain(completions).filter(|path| path.is_file()).collect()
    }

    /// The folder of the man pages, if they are installed.
    pub fn man_pages(&self) -> Option<PathBuf> {
        Some(self.prefix.join(MAN_PAGES)).filter(|folder| folder.join("aboard.1").is_file())
    }

    /// Each file is replaced by a rename, so a hook that starts meanwhile runs one whole program or the other.
    pub fn replace(&self, archive: &[u8], version: Version) -> Result<()> {
        // The archive is unpacked beside the program, since a rename crosses no file system and /tmp may allow no
        // program to run.
        let staged = tempfile::TempDir::with_prefix_in(".aboard-", &self.bin).map_err(Error::file(&self.bin))?;
        tar::Archive::new(GzDecoder::new(archive))
            .unpack(&staged)
            .map_err(|cause| invalid_release(format!("The archive cannot be unpacked: {cause}")))?;
        let root = staged.path().join("aboard");
        let new_program = root.join("bin/aboard");
        let printed = program::run(Command::new(&new_program).arg("version"), "", VERSION_TIMEOUT)
            .map_err(|why| invalid_release(format!("The new aboard does not run here: {why}")))?;
        if printed.split_whitespace().find_map(Version::parse) != Some(version) {
            return Err(invalid_release(format!("The archive of {version} holds {}", printed.trim())));
        }

        let mut moves =
            vec![(new_program, self.program.clone()), (root.join("bin").join(LAUNCHER), self.bin.join(LAUNCHER))];
        let completions = COMPLETIONS.map(|path| (root.join(path), self.prefix.join(path)));
        moves.extend(completions.into_iter().filter(|(_, to)| to.is_file()));
        if let Some(folder) = self.man_pages() {
            let pages = fs::read_dir(root.join(MAN_PAGES)).into_iter().flatten().flatten();
            moves.extend(pages.map(|page| (page.path(), folder.join(page.file_name()))));
        }
        // The program goes last: until then, running this again finishes the job.
        for (from, to) in moves.into_iter().rev().filter(|(from, _)| from.is_file()) {
            install_file(&from, &to).map_err(Error::file(&to))?;
        }
        Ok(())
    }
}

/// Replaces a file in one step. It is first copied beside its place, because `share` may be on another file system than
/// `bin`.
fn install_file(from: &Path, to: &Path) -> std::io::Result<()> {
    let draft = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(to))?.into_temp_path();
    fs::copy(from, &draft)?;
    File::open(&draft)?.sync_all()?;
    Ok(draft.persist(to)?)
}
