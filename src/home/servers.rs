//! The team servers that this machine's person has added. No other is ever contacted.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::credentials::{local, names_in};
use super::{Env, Home, files, network};
use crate::api::{Code, Error, Result};
use crate::model::Name;
use crate::model::url::{UrlFault, WebUrl};

/// A server's scheme, host and port, in one spelling. Plain HTTP is on loopback only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin(String);

impl Origin {
    /// Reads a URL as people type it. With no scheme it is HTTPS, and a path is left out.
    pub fn parse(text: &str) -> Result<Origin> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let text = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
        let url = WebUrl::parse_server(&text).map_err(|fault| {
            let message = match fault {
                UrlFault::Scheme | UrlFault::Whitespace => "That is not the URL of a server.",
                UrlFault::UserInfo | UrlFault::Port => {
                    "A server's URL holds a host and perhaps a port, and no name or password."
                }
                UrlFault::Host => "That is not the name or the address of a host.",
            };
            Error::new(Code::InvalidRequest, message, "A server's URL is like https://aboard.example.com")
        })?;
        if !url.is_https && !url.is_loopback() {
            let message = "A key is never sent over plain HTTP to another machine.";
            return Err(Error::new(Code::InsecureUrl, message, format!("Use https://{}", url.authority)));
        }
        Ok(Origin(url.origin()))
    }

    /// The host and port, as a join line names a server.
    pub fn authority(&self) -> &str {
        self.0.split_once("://").map_or(&self.0, |(_, authority)| authority)
    }

    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn is_loopback(&self) -> bool {
        WebUrl::parse_server(&self.0).is_ok_and(|url| url.is_loopback())
    }
}

impl TryFrom<String> for Origin {
    type Error = Error;

    fn try_from(text: String) -> Result<Origin> {
        Origin::parse(&text)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TeamServer {
    pub url: Origin,
    /// `SSL_CERT_FILE` as it was when the server was added. A hook or the daemon may run without it.
    pub ca_file: Option<PathBuf>,
    /// It is given the last words and permission prompts of this machine's agents, and may answer those prompts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub relays: bool,
    /// It is given the diff of each report that is made on this machine.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stores_diffs: bool,
}

impl TeamServer {
    pub fn at(url: Origin, env: &Env) -> TeamServer {
        TeamServer { url, ca_file: network::certificate_file(env), relays: false, stores_diffs: false }
    }
}

impl Home {
    fn server_file(&self, name: &Name) -> PathBuf {
        self.server_folder(name).join("server.json")
    }

    pub fn default_server_file(&self) -> PathBuf {
        self.config.join("default-server.json")
    }

    /// Holds the nonce of an invite that is being redeemed, so that another try gets the same key.
    pub fn connecting_file(&self) -> PathBuf {
        self.config.join("connecting")
    }

    pub fn team_server(&self, name: &Name) -> Result<Option<TeamServer>> {
        files::read_json(&self.server_file(name))
    }

    /// Whether a server is given agents' last words and permission prompts, and may answer those prompts.
    pub fn relays_to(&self, name: &Name) -> bool {
        *name == local() || self.team_server(name).is_ok_and(|server| server.is_some_and(|server| server.relays))
    }

    pub fn stores_diffs_on(&self, name: &Name) -> bool {
        *name == local() || self.team_server(name).is_ok_and(|server| server.is_some_and(|server| server.stores_diffs))
    }

    pub fn save_team_server(&self, name: &Name, server: &TeamServer) -> Result<()> {
        files::write_json(&self.server_file(name), server)
    }

    /// Sorted by name. A server whose file is damaged is left out, so that it keeps none of the others from being used.
    pub fn team_servers(&self) -> Vec<(Name, TeamServer)> {
        let mut servers = Vec::new();
        for name in names_in(&self.config.join("servers")) {
            if let Ok(Some(server)) = self.team_server(&name) {
                servers.push((name, server));
            }
        }
        servers.sort_by(|(one, _), (other, _)| one.cmp(other));
        servers
    }

    /// Finds a server by its name, its URL, or its host as a join line gives it.
    pub fn find_team_server(&self, text: &str) -> Option<Name> {
        let url = Origin::parse(text).ok();
        let text = text.trim().to_ascii_lowercase();
        let is_meant = |(name, server): &(Name, TeamServer)| {
            **name == *text || server.url.authority() == text || Some(&server.url) == url.as_ref()
        };
        self.team_servers().into_iter().find(is_meant).map(|(name, _)| name)
    }

    /// Files a key under the server that issued it. The first team server becomes the default.
    pub fn add_team_server(&self, server: &TeamServer, key: &str) -> Result<Name> {
        let known = self.team_servers();
        let is_free = |name: &Name| *name != local() && !self.server_folder(name).exists();
        let name = match known.iter().find(|(_, known)| known.url == server.url) {
            Some((name, _)) => name.clone(),
            None => {
                let stem = Name::slug(server.url.authority()).unwrap_or(Name::fixed("team"));
                stem.numbered().find(is_free).unwrap_or_else(|| stem.clone())
            }
        };
        self.save_key(&name, key)?;
        self.save_team_server(&name, server)?;
        if known.is_empty() {
            self.set_default_server(&name)?;
        }
        Ok(name)
    }

    /// Deletes the server's entry, its key and its agents' tokens.
    pub fn forget_team_server(&self, name: &Name) -> Result<()> {
        if self.default_server()? == *name {
            files::remove(&self.default_server_file())?;
        }
        let folder = self.server_folder(name);
        std::fs::remove_dir_all(&folder).map_err(Error::file(&folder))
    }

    pub fn default_server(&self) -> Result<Name> {
        Ok(files::read_json(&self.default_server_file())?.unwrap_or_else(local))
    }

    pub fn set_default_server(&self, name: &Name) -> Result<()> {
        files::write_json(&self.default_server_file(), name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_has_one_spelling_and_plain_http_stays_on_this_machine() {
        for typed in ["https://team.example", " HTTPS://Team.Example:443/\r\n", "\u{feff}team.example/invite/x"] {
            assert_eq!(Origin::parse(typed).unwrap().to_string(), "https://team.example");
        }
        assert_eq!(Origin::parse("http://[::1]:7401/").unwrap().authority(), "[::1]:7401");
        for bad in
            ["", "ftp://team.example", "https://team.example@other.example", "https://team.example:99999", "a';id;'"]
        {
            assert_eq!(Origin::parse(bad).map_err(|error| error.code), Err(Code::InvalidRequest), "{bad}");
        }
        for far in ["http://team.example", "http://127.0.0.1.example", "http://192.0.2.1:7400"] {
            assert_eq!(Origin::parse(far).map_err(|error| error.code), Err(Code::InsecureUrl), "{far}");
        }
    }
}
