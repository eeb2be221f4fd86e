//! The routes of the server's space.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::server::request::{Answer, Caller, Write};
use crate::service::gate::{AdminKey, AnyAdmin};
use crate::service::space;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(show_storage)).routes(routes!(change_retention))
}

/// What takes the server's space (an admin)
#[utoipa::path(get, path = "/v1/storage", responses((status = OK, body = StorageUsage)))]
async fn show_storage(caller: Caller<AnyAdmin>) -> Answer<StorageUsage> {
    caller.read(space::usage).await
}

/// Set how long histories and diffs are kept, and delete those that are older (an admin's key)
#[utoipa::path(
    patch,
    path = "/v1/storage/retention",
    request_body = RetentionChange,
    responses((status = OK, body = Expiry))
)]
async fn change_retention(Write { caller, body, .. }: Write<AdminKey, RetentionChange>) -> Answer<Expiry> {
    let expiry = caller.read(move |tx, call| space::preview(tx, call, body)).await?;
    if !body.dry_run {
        let axum::Json(()) = caller.write(move |tx, call| space::change_retention(tx, call, body)).await?;
        caller.app.expire_now().await;
    }
    Ok(expiry)
}
