//! What OpenCode needs installed.

use super::OpenCode;
use crate::api::Result;
use crate::harness::bridge;
use crate::harness::setup::{InstallItem, Mcp, Setup, Site};

impl Setup for OpenCode {
    fn items(&self, site: &Site) -> Result<Vec<InstallItem>> {
        let folder = site.folder(self, self.project_folder)?;
        let content = bridge::script(&[include_str!("plugin.ts")], self, site.aboard);
        Ok(vec![
            InstallItem::skill(&folder.join("skills")),
            InstallItem { path: folder.join("plugins/aboard.ts"), content },
        ])
    }

    fn mcp(&self, site: &Site) -> Result<Mcp> {
        let content = bridge::defining_aboard(include_str!("mcp.ts"), self, site.aboard);
        Ok(Mcp::Script(InstallItem {
            path: site.folder(self, self.project_folder)?.join("plugins/aboard-mcp.ts"),
            content,
        }))
    }
}
