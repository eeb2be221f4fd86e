//! What OpenCode needs installed.

use std::path::PathBuf;

use super::OpenCode;
use crate::api::Result;
use crate::harness::setup::{Piece, Setup, Site};
use crate::home::Env;

impl Setup for OpenCode {
    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn program(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        Some(env.user_home().ok()?.join(".config/opencode"))
    }

    fn pieces(&self, site: &Site) -> Result<Vec<Piece>> {
        Ok(vec![Piece::skill(&site.folder(self, ".opencode")?.join("skills"))])
    }
}
