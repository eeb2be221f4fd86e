//! `aboard-launcher-NAME`: one JSON request on its standard input, and one reply on its standard output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{Launcher, Started, Status, TIMEOUT, failed};
use crate::api::{Error, Result};
use crate::home::program;
use crate::model::Name;
use crate::swarm::order;

const PROTOCOL: u32 = 1;

pub struct External {
    pub program: PathBuf,
    pub swarm: String,
}

#[derive(Deserialize)]
struct Info {
    protocol: u32,
}

impl External {
    fn ask<T: DeserializeOwned>(&self, op: &str, mut request: Value) -> Result<T> {
        request["protocol"] = json!(PROTOCOL);
        request["op"] = json!(op);
        request["swarm"] = json!(self.swarm);
        let printed = program::run(&mut order::without_identity(&self.program), &format!("{request}\n"), TIMEOUT);
        let unreadable = |cause| failed(&self.program, &format!("its reply to {op} cannot be read: {cause}."));
        let printed = printed.map_err(|why| failed(&self.program, &why))?;
        let reply: Value = serde_json::from_str(printed.trim_start_matches('\u{feff}')).map_err(unreadable)?;
        if let Some(message) = reply["error"]["message"].as_str() {
            let error = failed(&self.program, message);
            return Err(Error { hint: reply["error"]["hint"].as_str().map_or(error.hint, str::to_owned), ..error });
        }
        serde_json::from_value(reply).map_err(unreadable)
    }
}

impl Launcher for External {
    fn check(&self) -> Result<()> {
        match self.ask::<Info>("info", json!({}))?.protocol {
            PROTOCOL => Ok(()),
            other => Err(failed(&self.program, &format!("it speaks protocol {other}, and aboard speaks {PROTOCOL}."))),
        }
    }

    fn start(&self, agent: &Name, command: &[OsString], dir: &Path) -> Result<Started> {
        let command: Vec<_> = command.iter().map(|word| word.to_string_lossy()).collect();
        self.ask("start", json!({"agent": agent, "command": command, "dir": dir.to_string_lossy()}))
    }

    fn status(&self, agent: &Name, handle: &str) -> Result<Status> {
        self.ask("status", json!({"agent": agent, "handle": handle}))
    }

    fn stop(&self, agent: &Name, handle: &str) -> Result<()> {
        self.ask::<IgnoredAny>("stop", json!({"agent": agent, "handle": handle}))?;
        Ok(())
    }
}
