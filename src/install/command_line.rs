//! The line by which a harness runs one of our hooks: writing it, and knowing it again.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::harness::hook::HOME_FLAG;
use crate::harness::setup::Aboard;
use crate::home::{Env, Home};

const HOME_PREFIX: &str = "ABOARD_HOME=";

/// Prefers a link by which the person runs this program, since an upgrade may remove the file behind it.
pub fn locate(env: &Env, home: &Home) -> Result<Aboard> {
    let typed: PathBuf = env.cwd.join(&env.invoked_as).components().collect();
    let program = on_path(env, "aboard").chain([typed]).find(|path| is_this_program(path, env));
    let text = |path: &Path| {
        let message = format!("{} is not UTF-8, so a settings file cannot hold it.", path.display());
        let refusal = Error::new(Code::FileError, message, "Move it to another path.");
        path.to_str().map(str::to_owned).ok_or(refusal)
    };
    Ok(Aboard {
        program: text(program.as_ref().unwrap_or(&env.exe))?,
        home: home.root.as_deref().map(text).transpose()?,
    })
}

pub fn is_this_program(path: &Path, env: &Env) -> bool {
    path.canonicalize().is_ok_and(|real| env.exe.canonicalize().is_ok_and(|exe| exe == real))
}

pub fn quote(word: &str) -> String {
    shlex::try_quote(word).expect("a path holds no NUL").into_owned()
}

/// With `args`, the command is a program that the harness starts itself. Without, it goes to a shell.
#[derive(Serialize)]
pub struct Line {
    pub command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

impl Line {
    pub fn for_shell(aboard: &Aboard, harness: &str, action: &str) -> Line {
        let home = aboard.home.as_ref().map(|home| format!("{HOME_PREFIX}{} ", quote(home))).unwrap_or_default();
        Line { command: format!("{home}{} hook {harness} {action}", quote(&aboard.program)), args: Vec::new() }
    }

    pub fn direct(aboard: &Aboard, harness: &str, action: &str) -> Line {
        let home = aboard.home.iter().flat_map(|home| [HOME_FLAG, home]);
        let args = ["hook", harness, action].into_iter().chain(home).map(str::to_owned).collect();
        Line { command: aboard.program.clone(), args }
    }

    /// The aboard that it runs, if it is one of ours from any path or version. One that the person has built into a
    /// longer command is theirs.
    pub fn recognise(self, harness: &str, current: &Aboard) -> Option<Aboard> {
        let words =
            if self.args.is_empty() { shlex::split(&self.command)? } else { [vec![self.command], self.args].concat() };
        let (home, program, named, action) = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [program, "hook", named, action] => (None, program, named, action),
            [set, program, "hook", named, action] => (Some(set.strip_prefix(HOME_PREFIX)?), program, named, action),
            [program, "hook", named, action, HOME_FLAG, home] => (Some(home), program, named, action),
            _ => return None,
        };
        let file = Path::new(program).file_name()?;
        let is_aboard =
            file.to_string_lossy().starts_with("aboard") || Path::new(&current.program).file_name() == Some(file);
        let is_action = action.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        (is_aboard && named == harness && is_action)
            .then(|| Aboard { program: program.to_owned(), home: home.map(str::to_owned) })
    }
}
