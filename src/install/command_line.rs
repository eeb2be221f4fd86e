//! The shell line by which a harness runs one of our hooks: writing it, and knowing it again.

use std::path::{Path, PathBuf};

use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::harness::setup::AboardCommand;
use crate::home::{Env, Home};

const HOME_PREFIX: &str = "ABOARD_HOME=";

/// Prefers a symlink by which the person runs this program, since an upgrade may remove the file behind it.
pub fn locate(env: &Env, home: &Home) -> Result<AboardCommand> {
    let typed: PathBuf = env.cwd.join(&env.invoked_as).components().collect();
    let program = on_path(env, "aboard").chain([typed]).find(|path| is_this_program(path, env));
    let text = |path: &Path| {
        let message = format!("{} is not UTF-8, so a settings file cannot hold it.", path.display());
        let refusal = Error::new(Code::FileError, message, "Move it to another path.");
        path.to_str().map(str::to_owned).ok_or(refusal)
    };
    Ok(AboardCommand {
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

pub fn write(aboard: &AboardCommand, harness: &str, action: &str) -> String {
    let home = aboard.home.as_ref().map(|home| format!("{HOME_PREFIX}{} ", quote(home))).unwrap_or_default();
    format!("{home}{} hook {harness} {action}", quote(&aboard.program))
}

/// The aboard that a line runs, if the line is one of ours from any path or version. One that the person has built
/// into a longer command is theirs.
pub fn recognise(line: &str, harness: &str, current: &AboardCommand) -> Option<AboardCommand> {
    let mut words = shlex::split(line)?;
    let home = words.first()?.strip_prefix(HOME_PREFIX).map(str::to_owned);
    if home.is_some() {
        words.remove(0);
    }
    let [program, hook, named, action] = words.try_into().ok()?;
    let file = Path::new(&program).file_name()?;
    let is_aboard =
        file.to_string_lossy().starts_with("aboard") || Path::new(&current.program).file_name() == Some(file);
    let is_action = action.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    (is_aboard && hook == "hook" && named == harness && is_action).then_some(AboardCommand { program, home })
}
