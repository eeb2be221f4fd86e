//! What omp needs installed.

use super::Omp;
use crate::api::Result;
use crate::harness::pi_family;
use crate::harness::setup::{InstallItem, Setup, Site};

impl Setup for Omp {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, ".omp")?;
        let content = pi_family::extension(include_str!("extension.ts"), self, site.aboard);
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            InstallItem { path: folder.join("extensions/aboard.ts"), content },
        ])
    }
}
