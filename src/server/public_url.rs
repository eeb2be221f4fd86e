//! The one address by which everybody knows a team's server.

use std::fmt;

use crate::api::{Code, Error, Result};
use crate::model::url::{UrlFault, WebUrl};

/// A scheme, a host and perhaps a port. Plain HTTP is on loopback only.
#[derive(Debug)]
pub struct PublicUrl(WebUrl);

/// The URL is not repeated in the error, since it may hold a password.
fn refusal(fault: &str) -> Error {
    let hint = "Give the address that people will reach, such as --public-url https://aboard.example.com";
    Error::new(Code::PublicUrlInvalid, format!("The public URL {fault}."), hint)
}

impl PublicUrl {
    pub fn parse(text: &str) -> Result<PublicUrl> {
        const HOLDS_MORE: &str = "may hold only a host and a port: no user, path or query";
        const BAD_HOST: &str = "names no host that a client can reach";
        const BAD_PORT: &str = "has a port that is not from 1 to 65535";
        let url = WebUrl::parse_server(text.trim()).map_err(|fault| match fault {
            UrlFault::Scheme => refusal("does not start with https://"),
            UrlFault::UserInfo => refusal(HOLDS_MORE),
            UrlFault::Host => refusal(BAD_HOST),
            UrlFault::Port => refusal(BAD_PORT),
            UrlFault::Whitespace => refusal("is not a URL"),
        })?;
        if !url.rest.is_empty() && url.rest != "/" {
            return Err(refusal(HOLDS_MORE));
        }
        if url.ip_address().is_some_and(|address| address.is_unspecified()) {
            return Err(refusal(BAD_HOST));
        }
        if url.port == Some(0) {
            return Err(refusal(BAD_PORT));
        }
        if !url.is_https && !url.is_loopback() {
            return Err(Error::new(
                Code::PublicUrlInvalid,
                format!("Keys would cross the network to {} as plain HTTP, which clients refuse.", url.host()),
                "Use an https:// URL, with --tls-cert and --tls-key or behind a proxy that does TLS.",
            ));
        }
        Ok(PublicUrl(url))
    }

    pub fn is_https(&self) -> bool {
        self.0.is_https
    }

    pub fn host(&self) -> &str {
        self.0.host()
    }

    /// `host` or `host:port`.
    pub fn authority(&self) -> &str {
        &self.0.authority
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_has_one_spelling() {
        for (typed, kept) in [
            (" HTTPS://Aboard.Example.com:443/ ", "https://aboard.example.com"),
            ("https://aboard.example.com:80", "https://aboard.example.com:80"),
            ("http://localhost:80", "http://localhost"),
            ("http://[::1]:7400/", "http://[::1]:7400"),
        ] {
            assert_eq!(PublicUrl::parse(typed).unwrap().to_string(), kept);
        }
    }

    #[test]
    fn a_url_that_clients_could_not_use_is_refused() {
        let hosts = ["", "a:b@x.example", "x.example/aboard", "x.example?a", "x.example#a", "x.example:0", "0.0.0.0"];
        let more = ["x.example:70000", "x.example:", ":443", "*.example", "[zz]", "a b"];
        let others = ["", "x.example", "ftp://x.example", "http://x.example", "http://127.0.0.1.example"];
        for bad in hosts.iter().chain(&more).map(|rest| format!("https://{rest}")).chain(others.map(String::from)) {
            assert_eq!(PublicUrl::parse(&bad).map_err(|error| error.code).err(), Some(Code::PublicUrlInvalid), "{bad}");
        }
    }
}
