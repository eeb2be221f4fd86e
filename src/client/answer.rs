//! Turning what came back from a server, or the failure of anything to come, into a value or an error.

use std::io::ErrorKind;

use serde::de::DeserializeOwned;
use ureq::http::Response;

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

/// The error for a request that got no answer. It is `Ok` if sending the request again may help, and `Err` if not.
pub fn unanswered(cause: ureq::Error) -> Result<Error> {
    match cause {
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::PermissionDenied => Err(Error::sandboxed()),
        ureq::Error::Io(cause) if is_bad_certificate(&cause) => Err(Error::new(
            Code::CertificateRefused,
            format!("The server's certificate is refused: {cause}."),
            "If your team has its own authority, name its certificate in SSL_CERT_FILE and run `aboard login` again.",
        )),
        ureq::Error::Timeout(_) => {
            Ok(Error::new(Code::ServerUnreachable, "The server does not answer in time.", "aboard doctor"))
        }
        cause => {
            Ok(Error::new(Code::ServerUnreachable, format!("The server does not answer: {cause}."), "aboard doctor"))
        }
    }
}

fn is_bad_certificate(cause: &std::io::Error) -> bool {
    matches!(cause.get_ref().and_then(|inner| inner.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
}
