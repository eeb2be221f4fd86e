//! The capability of being installed in: a harness says what it needs, and checks what only it can. The `install`
//! module does the writing, comparing and removing.

use std::path::{Path, PathBuf};

use jsonc_parser::JsonValue;
use serde::{Deserialize, Serialize};

use super::Harness;
use super::executable::Version;
use crate::api::{Code, Error, Result};
use crate::home::{Env, files};

/// Examples of what every agent must be able to run, to hold against a harness's rules.
pub const EVERYDAY_COMMANDS: [&str; 6] = [
    "aboard join LINE",
    "aboard say TEXT",
    "aboard read --all",
    "aboard inbox --wait",
    "aboard task claim T-1",
    "aboard task report T-1",
];

pub trait Setup: Harness {
    /// All that the harness needs at a site. The paths do not depend on the version.
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>>;

    /// How the harness is told of `aboard mcp`.
    fn mcp(&self, _site: &Site) -> Result<Mcp> {
        Ok(Mcp::ByHand(format!("{} gets no MCP server: its agents run aboard's commands.", self.title())))
    }

    /// What the person does after `init` has changed something.
    fn after_init(&self) -> String {
        format!("Restart any {} session that is open.", self.title())
    }

    /// What the person must be told when one of their hooks moves up into the place of one of ours.
    fn after_hooks_moved(&self) -> Option<&'static str> {
        None
    }

    /// Whether `items` reads [`Site::version`]. Finding it means running the program.
    fn depends_on_version(&self) -> bool {
        false
    }

    /// Whether the harness is known to read a settings file that starts with a byte-order mark.
    fn reads_bom(&self, _version: Option<Version>) -> bool {
        false
    }

    /// Whether its settings files may have comments.
    fn reads_comments(&self) -> bool {
        false
    }

    /// Finds the version in one line of what `--version` prints.
    fn read_version(&self, line: &str) -> Option<Version> {
        line.split([' ', '/']).find_map(Version::parse)
    }

    /// What this version cannot do.
    fn limits(&self, _version: Option<Version>) -> Vec<Check> {
        Vec::new()
    }

    /// The hooks without which delivery breaks, by their actions. Each list is one job, as different versions name it.
    fn vital_hooks(&self) -> &'static [&'static [&'static str]] {
        &[]
    }

    /// Whether it runs a hook only once the person has trusted that very line.
    fn trusts_hooks_by_line(&self) -> bool {
        false
    }

    /// What in its settings files keeps the installed items from working.
    fn obstacles(&self, _env: &Env, _version: Option<Version>) -> Vec<Check> {
        Vec::new()
    }

    /// Whatever else keeps them from working. It may run the program, so no agent gets to call it.
    fn inspect(&self, _env: &Env) -> Vec<Check> {
        Vec::new()
    }
}

/// The files that `init --scope project` writes for a harness, as far as they exist in `dir` or above it up to `top`.
pub fn project_files(harness: &dyn Harness, top: &Path, dir: &Path, env: &Env) -> Vec<PathBuf> {
    let Some(harness) = harness.setup() else { return Vec::new() };
    // Only the paths are used, and they do not depend on the command.
    let aboard = AboardCommand { program: String::new(), home: None };
    let mut paths = Vec::new();
    for project in dir.ancestors().take_while(|folder| folder.starts_with(top)) {
        let site = Site { env, project: Some(project), aboard: &aboard, version: None };
        paths.extend(harness.items(&site).unwrap_or_default().into_iter().map(|item| item.path));
        match harness.mcp(&site) {
            Ok(Mcp::Toml(path) | Mcp::Script(InstallItem { path, .. })) => paths.push(path),
            Ok(Mcp::ByHand(_)) | Err(_) => {}
        }
    }
    paths.dedup();
    paths.retain(|path| path.is_file());
    paths
}

/// One place to install in: the harness's global settings, or one project's.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub env: &'a Env,
    /// None for the global scope.
    pub project: Option<&'a Path>,
    pub aboard: &'a AboardCommand,
    /// The harness's version, if it is known.
    pub version: Option<Version>,
}

/// How a harness is to run this program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AboardCommand {
    /// An absolute path.
    pub program: String,
    /// `ABOARD_HOME`, if it is set.
    pub home: Option<String>,
}

pub enum Mcp {
    /// A table under `mcp_servers`, in a TOML file that is the user's.
    Toml(PathBuf),
    /// A file of ours that the harness loads.
    Script(InstallItem),
    /// aboard cannot do it, and tells the person this.
    ByHand(String),
}

/// A file of ours, or our entries in a file of the person's.
pub struct InstallItem {
    pub path: PathBuf,
    pub content: Content,
}

/// `Skill`, `Script` and `RuleFile` are whole files of ours. The others are entries in a settings file.
pub enum Content {
    Skill,
    /// JavaScript or TypeScript that the harness loads.
    Script(String),
    /// Lets agents run aboard unasked. Written only with `--allow-commands`.
    RuleFile(&'static str),
    /// Groups under `hooks`, in a JSON file that is the user's.
    Hooks(Vec<Hook>),
    /// An entry under `permissions.allow`, in such a file. Written only with `--allow-commands`.
    Rule {
        rule: &'static str,
        /// Every way to write it, this one included.
        spellings: &'static [&'static str],
    },
    /// An entry under `sandbox.excludedCommands`, in such a file. Written only with `--allow-commands`. With None, this
    /// version is not safe with one, so one that aboard added is taken out.
    SandboxException(Option<&'static str>),
}

/// One hook as it is written into a harness's settings.
#[derive(Clone)]
pub struct Hook {
    /// The harness's name for the event.
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    /// As in `aboard hook HARNESS ACTION`.
    pub action: &'static str,
    pub options: HookOptions,
}

/// What stands beside a hook's command.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookOptions {
    /// In seconds.
    pub timeout: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub r#async: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub async_rewake: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewake_message: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewake_summary: Option<&'static str>,
    /// In tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context_limit: Option<u32>,
}

impl Hook {
    /// One that the harness waits for, and gives longer than it ever takes.
    pub fn new(event: &'static str, action: &'static str) -> Hook {
        Hook { event, matcher: None, action, options: HookOptions { timeout: 30, ..HookOptions::default() } }
    }
}

/// Whether a harness's settings file, which may have comments, sets this switch at its top level.
pub(super) fn is_switched_on(path: &Path, name: &str) -> bool {
    let text = files::read(path).ok().flatten().unwrap_or_default();
    let settings = jsonc_parser::parse_to_value(text.trim_start_matches('\u{feff}'), &Default::default());
    matches!(settings, Ok(Some(JsonValue::Object(settings))) if settings.get_boolean(name) == Some(true))
}

/// For a harness that has the setting `disableAllHooks` in this file.
pub(super) fn hooks_switched_off(path: &Path) -> Option<Check> {
    let message = format!("disableAllHooks in {} turns aboard's hooks off.", path.display());
    let check = Check::new("hook switch", Level::Error, Code::HooksDisabled, message, "Remove that setting.");
    is_switched_on(path, "disableAllHooks").then_some(check)
}

impl InstallItem {
    /// The skill, in a harness's folder of skills.
    pub fn skill(skills: &Path) -> InstallItem {
        InstallItem { path: skills.join("aboard/SKILL.md"), content: Content::Skill }
    }
}

impl Site<'_> {
    /// The harness's own folder or, in a project, the one there with this name.
    pub fn folder(&self, harness: &dyn Setup, in_project: &str) -> Result<PathBuf> {
        match self.project {
            Some(project) => Ok(project.join(in_project)),
            None => harness
                .folder(self.env)
                .ok_or_else(|| Error::new(Code::FileError, "HOME is not set to a folder.", "Set HOME.")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    Info,
    Warning,
    Error,
}

/// One line of `doctor`'s report.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// The part that was checked. `doctor` puts the harness's name before that of a harness's part.
    pub name: String,
    pub level: Level,
    pub code: Option<Code>,
    pub message: String,
    pub fix: Option<String>,
}

impl Check {
    pub fn ok(name: &str, message: impl Into<String>) -> Check {
        Check { name: name.to_owned(), level: Level::Ok, code: None, message: message.into(), fix: None }
    }

    pub fn new(name: &str, level: Level, code: Code, message: impl Into<String>, fix: impl Into<String>) -> Check {
        Check { level, code: Some(code), fix: Some(fix.into()), ..Check::ok(name, message) }
    }

    pub fn failed(name: &str, error: Error) -> Check {
        Check::new(name, Level::Error, error.code, error.message, error.hint)
    }
}
