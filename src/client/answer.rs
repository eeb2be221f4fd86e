//! Turning what came back from a server, or the failure of anything to come, into a value or an error.

use std::io::ErrorKind;

use serde::de::DeserializeOwned;
use ureq::http::Response;

use super::Obstacle;
use crate::api::{Code, Error, Failure, Result};

/// The status and the body.
pub fn read_whole(response: Response<ureq::Body>) -> Result<(u16, Vec<u8>), ureq::Error> {
    Ok((response.status().as_u16(), response.into_body().into_with_config().read_to_vec()?))
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|cause| {
        let message = format!("The answer is not one that this aboard can read: {cause}.");
        Error::new(Code::ServerUnreachable, message, "Check the server's URL, and that both are up to date.")
    })
}

/// The server's own error, or one for an answer in another shape, such as a proxy's.
pub fn refusal(status: u16, body: &[u8]) -> Error {
    let not_ours = || Error::new(Code::ServerUnreachable, format!("The server answered {status}."), "aboard doctor");
    serde_json::from_slice(body).map_or_else(|_| not_ours(), |failure: Failure| failure.error)
}

/// Whether a proxy in front of the server says that it got no answer. 520 to 524 are Cloudflare's codes for that, and
/// 530 is its code for a tunnel that is down.
pub fn is_gateway_failure(status: u16) -> bool {
    matches!(status, 502..=504 | 520..=524 | 530)
}

/// The error for a request that got no answer. It is `Ok` if sending the request again may help, and `Err` if not.
pub fn unanswered(cause: ureq::Error) -> Result<Error> {
    if let Some(Obstacle { error, is_lasting }) = Obstacle::behind(&cause) {
        return if is_lasting { Err(error) } else { Ok(error) };
    }
    match cause {
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::PermissionDenied => Err(Error::sandboxed()),
        ureq::Error::Timeout(_) => {
            Ok(Error::new(Code::ServerUnreachable, "The server does not answer in time.", "aboard doctor"))
        }
        cause => {
            Ok(Error::new(Code::ServerUnreachable, format!("The server does not answer: {cause}."), "aboard doctor"))
        }
    }
}
