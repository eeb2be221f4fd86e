//! What omp needs installed.

use std::path::PathBuf;

use super::Omp;
use crate::api::Result;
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
        Some(env.user_home().ok()?.join(".omp/agent"))
    }

    fn pieces(&self, site: &Site) -> Result<Vec<Piece>> {
        Ok(vec![Piece::skill(&site.folder(self, ".omp")?.join("skills"))])
    }
}
