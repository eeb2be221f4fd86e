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

/// One of our hooks, as its line has it.
pub struct HookLine {
    pub aboard: AboardCommand,
    pub action: String,
}

/// If the program has moved, the line runs the `aboard` on `PATH`. With none it does nothing, where a failure would be
/// shown at every step of every session. It reads alike in sh, bash, zsh and fish, since Codex uses the person's shell.
pub fn write(aboard: &AboardCommand, harness: &str, action: &str) -> String {
    let home = aboard.home.as_ref().map(|home| format!("export {HOME_PREFIX}{} ; ", quote(home))).unwrap_or_default();
    let program = quote(&aboard.program);
    let arguments = format!("hook {harness} {action}");
    format!(
        "{home}test -x {program} && exec {program} {arguments} ; \
         command -v aboard >/dev/null || exit 0 ; exec aboard {arguments}"
    )
}

/// What such a line usually comes to, for showing to the person.
pub fn summary(aboard: &AboardCommand, harness: &str) -> String {
    let home = aboard.home.as_ref().map(|home| format!("{HOME_PREFIX}{} ", quote(home))).unwrap_or_default();
    format!("{home}{} hook {harness} …", quote(&aboard.program))
}

/// Reads a line that is one of ours, from any path or version. One that the person has built into a longer command is
/// theirs.
pub fn recognise(line: &str, harness: &str, current: &AboardCommand) -> Option<HookLine> {
    let words = shlex::split(line)?;
    let found = read_guarded(&words, harness).or_else(|| read_bare(&words, harness))?;
    let file = Path::new(&found.aboard.program).file_name()?;
    let is_aboard =
        file.to_string_lossy().starts_with("aboard") || Path::new(&current.program).file_name() == Some(file);
    let is_action = found.action.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    (is_aboard && is_action).then_some(found)
}

/// Picks out the parts that vary, and sees whether [`write`] makes the same words of them.
fn read_guarded(words: &[String], harness: &str) -> Option<HookLine> {
    let home = words.get(1)?.strip_prefix(HOME_PREFIX).map(str::to_owned);
    let program = words.iter().skip_while(|word| *word != "-x").nth(1)?.clone();
    let found = HookLine { aboard: AboardCommand { program, home }, action: words.last()?.clone() };
    let can_be_quoted = !words.iter().any(|word| word.contains('\0'));
    (can_be_quoted && shlex::split(&write(&found.aboard, harness, &found.action))? == words).then_some(found)
}

/// The first release's line: `[ABOARD_HOME=FOLDER] PROGRAM hook HARNESS ACTION`.
fn read_bare(words: &[String], harness: &str) -> Option<HookLine> {
    let home = words.first()?.strip_prefix(HOME_PREFIX).map(str::to_owned);
    let [program, hook, named, action] = &words[usize::from(home.is_some())..] else { return None };
    let aboard = AboardCommand { program: program.clone(), home };
    (hook == "hook" && named == harness).then(|| HookLine { aboard, action: action.clone() })
}
