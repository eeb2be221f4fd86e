//! Putting a server's files back when they are deleted or replaced under it.

use super::App;
use crate::api::Result;
use crate::home::{self, instance_lock::InstanceLock};
use crate::store::Recovery;

/// What differs between the local server and a team's.
pub trait Upkeep: Send + 'static {
    fn lock(&mut self) -> &mut InstanceLock;

    /// An error means that the folder is no longer this server's, and that it must stop.
    fn confirm_lock(&mut self) -> Result<()>;

    /// Puts back whatever else this kind of server keeps on disk.
    fn put_own_files_back(&mut self, _app: &App, _is_database_new: bool) -> Result<()> {
        Ok(())
    }
}

/// One round. An error means that the server must stop.
pub fn put_files_back(app: &App, upkeep: &mut dyn Upkeep) -> Result<()> {
    upkeep.confirm_lock()?;
    upkeep.lock().mend_announcement();
    let rescue = app.store.rescue_files(home::now()).unwrap_or_else(|error| {
        tracing::error!("the database's files are gone and cannot be put back, so writes are refused: {error}");
        None
    });
    let recovery = rescue.map(|rescue| rescue.reopen(&home::nonce())).transpose()?;
    match &recovery {
        Some(Recovery::PutBack) => tracing::warn!("a file of the database was deleted, and has been put back whole"),
        Some(Recovery::SetAside(file)) => {
            tracing::warn!("another database was put in place; the earlier one is now {}", file.display());
        }
        None => {}
    }
    if let Err(error) = upkeep.put_own_files_back(app, matches!(recovery, Some(Recovery::SetAside(_)))) {
        tracing::error!("{error}");
    }
    Ok(())
}
