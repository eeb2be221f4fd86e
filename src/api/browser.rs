//! Signing a browser in and out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::Time;

/// A browser sends its session's secret in this header, beside the session's cookie.
pub const BROWSER_HEADER: &str = "aboard-browser";

/// Signs one browser in, once.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = BrowserLink)]
pub struct SignInCode {
    /// The browser opens the server's address with `/#/?code=CODE`. The server keeps only a hash.
    pub code: String,
    pub expires_at: Time,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// A one-time sign-in code. Without one, the request bears a person's key.
    pub code: Option<String>,
}

/// One half of a browser's session. The other is the cookie that comes with it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct BrowserSession {
    /// For the header `Aboard-Browser`.
    pub secret: String,
    pub expires_at: Time,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SignedOut {}
