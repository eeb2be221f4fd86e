//! Reads Claude Code's settings from all its layers: the organisation's, the project's and the person's.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::home::{System, files, program};

const CONVERT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The organisation's, which only an administrator can change.
    Managed,
    Project,
    User,
}

/// One settings file.
pub struct Layer {
    pub path: PathBuf,
    pub scope: Scope,
    values: Value,
}

/// The layers that could be read, from the one that wins to the one that yields.
pub struct Settings(Vec<Layer>);

impl Layer {
    /// `pointer` is a JSON pointer, such as `/sandbox/enabled`.
    pub fn get(&self, pointer: &str) -> &Value {
        self.values.pointer(pointer).unwrap_or(&Value::Null)
    }

    /// The texts in a list.
    pub fn list(&self, pointer: &str) -> impl Iterator<Item = &str> {
        self.get(pointer).as_array().into_iter().flatten().filter_map(Value::as_str)
    }
}

impl Settings {
    /// As a session in `project` has them. `folder` is Claude Code's own.
    pub fn read(folder: &Path, project: &Path, system: System) -> Settings {
        let users_file = folder.join("settings.json");
        // In the home folder, the project's file is the person's.
        let project_files = [".claude/settings.local.json", ".claude/settings.json"].map(|name| project.join(name));
        let project_files = project_files.into_iter().filter(|path| *path != users_file);

        let mut sources: Vec<_> = managed_files(folder, system).into_iter().map(|it| (it, Scope::Managed)).collect();
        sources.extend(project_files.map(|path| (path, Scope::Project)));
        sources.push((users_file, Scope::User));
        let layer = |(path, scope): (PathBuf, Scope)| Some(Layer { values: read_values(&path)?, path, scope });
        Settings(sources.into_iter().filter_map(layer).collect())
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.0.iter()
    }

    pub fn managed(&self) -> impl Iterator<Item = &Layer> {
        self.layers().filter(|layer| layer.scope == Scope::Managed)
    }

    /// The layer that turns a switch on. The first layer that has the switch decides.
    pub fn turned_on_by(&self, pointer: &str) -> Option<&Layer> {
        self.layers().find(|layer| layer.get(pointer).is_boolean()).filter(|layer| layer.get(pointer) == true)
    }
}

fn managed_files(folder: &Path, system: System) -> Vec<PathBuf> {
    let policy_folder = Path::new(match system {
        System::Linux => "/etc/claude-code",
        System::MacOs => "/Library/Application Support/ClaudeCode",
    });
    let drop_ins = policy_folder.join("managed-settings.d").read_dir().into_iter().flatten().flatten();
    let mut drop_ins: Vec<_> = drop_ins.map(|file| file.path()).filter(|path| has_extension(path, "json")).collect();
    // The last by name wins.
    drop_ins.sort_by(|one, other| other.cmp(one));

    // The first is Claude Code's copy of what the organisation has set on claude.ai.
    let mut paths = vec![folder.join("remote-settings.json")];
    paths.extend(system.managed_preferences().map(|folder| folder.join("com.anthropic.claudecode.plist")));
    paths.extend(drop_ins);
    paths.push(policy_folder.join("managed-settings.json"));
    paths
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

fn read_values(path: &Path) -> Option<Value> {
    if !has_extension(path, "plist") || !path.exists() {
        return files::read_json(path).ok()?;
    }
    let mut convert = Command::new("/usr/bin/plutil");
    convert.args(["-convert", "json", "-o", "-"]).arg(path);
    serde_json::from_str(&program::run(&mut convert, "", CONVERT_TIMEOUT).ok()?).ok()
}

#[test]
fn an_organisations_settings_are_looked_for_where_each_system_keeps_them() {
    let last_two = |system| managed_files(Path::new("/none"), system).into_iter().rev().take(2).collect::<Vec<_>>();
    assert_eq!(last_two(System::Linux)[0], Path::new("/etc/claude-code/managed-settings.json"));
    let on_macos = [
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Managed Preferences/com.anthropic.claudecode.plist",
    ];
    assert_eq!(last_two(System::MacOs), on_macos.map(PathBuf::from));
}
