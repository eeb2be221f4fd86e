//! How a request shows that it comes from the board view.
//!
//! Cookies ignore ports, so every other server on this host is sent ours. The secret in the header is kept in the
//! page's own storage, which does not ignore them; and a script that read that storage would still lack the cookie.

use axum::http::{HeaderMap, HeaderName, Method, header};
use cookie::{Cookie, SameSite};

use super::App;
use crate::api::{BROWSER_HEADER, Code, Error, Result};
use crate::service::browser::{self, SESSION_LASTS};

/// The one origin that this request's page may have.
pub struct PageOrigin(String);

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl PageOrigin {
    /// The local server has several names, and a tunnel may give it another port. Its `Host` has been checked.
    pub fn of(app: &App, headers: &HeaderMap) -> PageOrigin {
        let local = || format!("http://{}", text(headers, header::HOST).unwrap_or_default().to_ascii_lowercase());
        PageOrigin(app.settings.url.clone().unwrap_or_else(local))
    }

    /// A browser names the origin of every request but a GET of its own.
    pub fn check(&self, method: &Method, headers: &HeaderMap) -> Result<()> {
        if headers.get(header::ORIGIN).map_or(method.is_safe(), |named| *named == self.0) {
            return Ok(());
        }
        let message = "A browser may do this only from the board view's own address.";
        Err(Error::new(Code::OriginNotAllowed, message, format!("Open {}", self.0)))
    }

    fn is_secure(&self) -> bool {
        self.0.starts_with("https:")
    }

    /// With the port in it, so that two servers on one host do not sign each other's browsers out.
    fn cookie_name(&self) -> String {
        let port = self.0.rsplit(':').next().and_then(|port| port.parse::<u16>().ok());
        let prefix = if self.is_secure() { "__Host-" } else { "" };
        format!("{prefix}aboard{}", port.map(|port| format!("-{port}")).unwrap_or_default())
    }

    /// None unless the request has both halves of a session.
    pub fn credential(&self, headers: &HeaderMap) -> Option<String> {
        let secret = text(headers, BROWSER_HEADER)?;
        let name = self.cookie_name();
        // Another program's cookie need not be ASCII.
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let ours = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name)?;
        Some(browser::credential(ours.value(), secret))
    }

    /// With no value, it removes the cookie.
    pub fn set_cookie(&self, value: Option<&str>) -> [(HeaderName, String); 2] {
        let lasts = value.map_or(0, |_| SESSION_LASTS.as_secs() as i64);
        let cookie = Cookie::build((self.cookie_name(), value.unwrap_or_default()))
            .path("/")
            .http_only(true)
            .secure(self.is_secure())
            .same_site(SameSite::Strict)
            .max_age(cookie::time::Duration::seconds(lasts));
        [(header::SET_COOKIE, cookie.to_string()), (header::CACHE_CONTROL, "no-store".into())]
    }
}
