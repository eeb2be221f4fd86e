//! The route by which a person answers their agent's permission prompt.

use super::Routes;
use super::callers::routes;
use crate::api::{AnsweredRequest, NewVerdict};
use crate::server::request::{Answer, Path, Write};
use crate::service::gate::AnyPerson;
use crate::service::permission;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(answer_permission))
}

/// Approve or deny one permission prompt, once (the person whose agent is asking)
#[utoipa::path(
    post,
    path = "/v1/permissions/{request}",
    params(("request" = String, Path)),
    request_body = NewVerdict,
    responses((status = OK, body = AnsweredRequest))
)]
async fn answer_permission(Path(id): Path<String>, write: Write<AnyPerson, NewVerdict>) -> Answer<AnsweredRequest> {
    write.once(move |tx, call, new| permission::answer(tx, call, &id, new)).await
}
