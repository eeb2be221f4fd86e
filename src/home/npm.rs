//! An aboard that npm installed. Its files are npm's to replace and to remove.
//!
//! The package `aboard` has only the launcher, a script that becomes the program in this platform's own package.

use std::path::{Path, PathBuf};

use super::Env;

const PACKAGE: &str = "aboard";
const MODULES: &str = "node_modules";

pub struct NpmInstall {
    /// The `node_modules` that holds the package `aboard`.
    modules: PathBuf,
}

impl NpmInstall {
    pub fn of(env: &Env) -> Option<NpmInstall> {
        let program = env.exe.canonicalize().ok()?;
        // The program is `node_modules/aboard-OS-CPU/bin/aboard`, and that is inside `aboard` or beside it.
        let nearest = program.ancestors().nth(3).filter(|folder| folder.ends_with(MODULES))?;
        let outer = nearest.ancestors().nth(2).filter(|outer| outer.ends_with(MODULES) && outer.join(PACKAGE).is_dir());
        Some(NpmInstall { modules: outer.unwrap_or(nearest).to_owned() })
    }

    pub fn is_launcher(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real == self.modules.join(PACKAGE).join("bin/aboard"))
    }

    pub fn upgrade_command(&self) -> String {
        format!("npm install {} {PACKAGE}@latest", self.place())
    }

    pub fn removal_command(&self) -> String {
        format!("npm uninstall {} {PACKAGE}", self.place())
    }

    /// npm's flags for this copy. The prefix is named, since each version of Node on a machine may have its own.
    fn place(&self) -> String {
        let folder = self.modules.parent().unwrap_or(&self.modules);
        let is_global = folder.ends_with("lib") && !folder.join("package.json").exists();
        let prefix = folder.parent().filter(|_| is_global).unwrap_or(folder).to_string_lossy();
        let prefix = shlex::try_quote(&prefix).expect("a path holds no NUL");
        if is_global { format!("--global --prefix {prefix}") } else { format!("--prefix {prefix}") }
    }
}
