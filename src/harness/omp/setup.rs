//! What omp needs installed.

use std::path::PathBuf;

use super::Omp;
use crate::api::Result;
use crate::harness::bridge;
use crate::harness::setup::{Piece, Setup, Site};
use crate::home::Env;

impl Setup for Omp {
    fn title(&self) -> &'static str {
        "omp"
    }

    fn program(&self) -> &'static str {
        "omp"
    }

    fn folder(&self, env: &Env) -> Option<PathBuf> {
        let root = env.user_home().ok().map(|home| home.join(env.var("PI_CONFIG_DIR").unwrap_or(".omp")));
        match env.var("OMP_PROFILE").or_else(|| env.var("PI_PROFILE")).filter(|profile| *profile != "default") {
            Some(profile) => Some(root?.join("profiles").join(profile).join("agent")),
            None => env.absolute_path("PI_CODING_AGENT_DIR").or_else(|| Some(root?.join("agent"))),
        }
    }

    fn pieces(&self, site: &Site) -> Result<Vec<Piece>> {
        let folder = site.folder(self, ".omp")?;
        let content = bridge::script(include_str!("extension.ts"), site.aboard);
        Ok(vec![Piece::skill(&folder.join("skills")), Piece { path: folder.join("extensions/aboard.ts"), content }])
    }
}
