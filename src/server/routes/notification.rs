//! The route by which a person's machines share out their notifications.

use super::Routes;
use super::callers::routes;
use crate::api::*;
use crate::server::request::{Answer, Write};
use crate::service::gate::KeyOnly;
use crate::service::notification;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(claim_notifications))
}

/// Claim the sending of attention items to one receiver, or say what became of them
#[utoipa::path(
    post,
    path = "/v1/me/notifications",
    request_body = NotificationClaim,
    responses((status = OK, body = NotificationsClaimed))
)]
async fn claim_notifications(write: Write<KeyOnly, NotificationClaim>) -> Answer<NotificationsClaimed> {
    let Write { caller, body, .. } = write;
    caller.write(move |tx, call| notification::claim(tx, call, body)).await
}
