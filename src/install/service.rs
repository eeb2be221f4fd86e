//! A user service that starts the daemon at login, so that a device reports again after a reboot.

use std::path::{Path, PathBuf};

use super::{Change, locate};
use crate::api::{Error, Result};
use crate::home::{Env, Home, System, files, network};
use crate::model::chain::sha256;

pub struct Service {
    system: System,
    pub file: PathBuf,
    /// The symlink by which systemd has it enabled.
    symlink: Option<PathBuf>,
    label: String,
}

impl Service {
    pub fn of(env: &Env, home: &Home) -> Result<Service> {
        Service::on(System::CURRENT, env, home)
    }

    fn on(system: System, env: &Env, home: &Home) -> Result<Service> {
        let suffix = home.root.as_ref().map(|root| format!("-{}", &sha256(root.as_os_str().as_encoded_bytes())[..8]));
        let label = format!("aboard-daemon{}", suffix.unwrap_or_default());
        if system == System::MacOs {
            let file = env.user_home()?.join(format!("Library/LaunchAgents/{label}.plist"));
            return Ok(Service { system, file, symlink: None, label });
        }
        let config =
            env.absolute_path("XDG_CONFIG_HOME").map_or_else(|| env.user_home().map(|it| it.join(".config")), Ok)?;
        let units = config.join("systemd/user");
        let name = format!("{label}.service");
        Ok(Service {
            system,
            file: units.join(&name),
            symlink: Some(units.join("default.target.wants").join(name)),
            label,
        })
    }

    pub fn add(&self, env: &Env, home: &Home) -> Result<()> {
        let aboard = locate(env, home)?;
        let kept = ["PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].into_iter();
        let mut variables: Vec<(&str, &str)> = kept.filter_map(|name| Some((name, env.var(name)?))).collect();
        variables.extend(aboard.home.as_deref().map(|root| ("ABOARD_HOME", root)));
        let network = network::variables(env);
        variables.extend(network.iter().map(|(name, value)| (*name, value.as_str())));
        let text = match self.system {
            System::MacOs => plist(&self.label, &aboard.program, &variables),
            System::Linux => unit(&aboard.program, &variables),
        };
        files::write(&self.file, text.as_bytes())?;
        let Some(path) = &self.symlink else { return Ok(()) };
        files::create_folder(path.parent().unwrap_or(Path::new("/")))?;
        files::remove(path)?;
        std::os::unix::fs::symlink(&self.file, path).map_err(Error::file(path))
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.symlink.iter().chain([&self.file]).filter(|path| path.symlink_metadata().is_ok())
    }

    pub fn removals(&self) -> Vec<Change> {
        self.files().map(|path| Change::deletion(path)).collect()
    }

    pub fn remove(&self) -> Result<()> {
        self.files().try_for_each(|path| files::remove(path))
    }
}

fn unit(program: &str, variables: &[(&str, &str)]) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%"))
    };
    let lines: String =
        variables.iter().map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")))).collect();
    format!(
        "[Unit]\nDescription=aboard's daemon\n\n[Service]\nType=oneshot\nRemainAfterExit=yes\n{lines}\
         ExecStart={} daemon start\n\n[Install]\nWantedBy=default.target\n",
        quoted(program)
    )
}

fn plist(label: &str, program: &str, variables: &[(&str, &str)]) -> String {
    let string = |text: &str| format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;"));
    let pairs: String = variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n<key>Label</key>{}\n\
         <key>ProgramArguments</key><array>{}</array>\n<key>EnvironmentVariables</key><dict>{pairs}</dict>\n\
         <key>RunAtLoad</key><true/>\n<key>AbandonProcessGroup</key><true/>\n</dict></plist>\n",
        string(label),
        [program, "daemon", "start"].map(string).concat()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_path_stays_one_word_in_both_formats() {
        let program = "/a b/50%/<&>/aboard";
        let variables = [("ABOARD_HOME", "/x\"\ny")];
        let unit = unit(program, &variables);
        assert!(
            unit.contains("Environment=\"ABOARD_HOME=/x\\\"\\ny\"\nExecStart=\"/a b/50%%/<&>/aboard\" daemon start\n")
        );
        assert!(plist("label", program, &variables).contains("<array><string>/a b/50%/&lt;&amp;>/aboard</string>"));
    }
}
