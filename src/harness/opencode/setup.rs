//! What OpenCode needs installed.

use std::path::PathBuf;

use super::OpenCode;
use crate::api::Result;
use crate::harness::bridge;
use crate::harness::setup::{Mcp, Piece, Setup, Site};
use crate::home::Env;

impl Setup for OpenCode {
    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn program(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let config = env.absolute_path("XDG_CONFIG_HOME").or_else(|| Some(env.user_home().ok()?.join(".config")))?;
        Some(config.join("opencode"))
    }

    fn pieces(&self, site: &Site) -> Result<Vec<Piece>> {
        let folder = site.folder(self, ".opencode")?;
        let content = bridge::script(include_str!("plugin.ts"), site.aboard);
        Ok(vec![Piece::skill(&folder.join("skills")), Piece { path: folder.join("plugins/aboard.ts"), content }])
    }

    fn mcp(&self, site: &Site) -> Result<Mcp> {
        let content = bridge::defining_aboard(include_str!("mcp.ts"), site.aboard);
        Ok(Mcp::Script(Piece { path: site.folder(self, ".opencode")?.join("plugins/aboard-mcp.ts"), content }))
    }
}
