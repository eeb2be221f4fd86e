//! The one address by which everybody knows a team's server.

use std::fmt;
use std::net::IpAddr;

use axum::http::Uri;

use crate::api::{Code, Error, Result};

#[derive(Debug)]
pub struct PublicUrl {
    pub is_https: bool,
    /// In lower case, and in brackets if it is an IPv6 address.
    pub host: String,
    /// None for the scheme's own.
    port: Option<u16>,
}

impl PublicUrl {
    pub fn parse(text: &str) -> Result<PublicUrl> {
        // The text is not repeated, since it may hold a password.
        let bad = |fault: &str| {
            let hint = "Give the address that people will reach, such as --public-url https://aboard.example.com";
            Error::new(Code::PublicUrlInvalid, format!("The public URL {fault}."), hint)
        };
        let text = text.trim().to_ascii_lowercase();
        let uri: Uri = text.parse().map_err(|_| bad("is not a URL"))?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(bad("does not start with https://"));
        };
        if authority.as_str().contains('@') || uri.path() != "/" || text.contains(['?', '#']) {
            return Err(bad("may hold only a host and a port: no user, path or query"));
        }
        let (host, is_https) = (authority.host(), scheme == "https");
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
        let is_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if !address.map_or(is_name, |address| !address.is_unspecified()) {
            return Err(bad("names no host that a client can reach"));
        }
        let port = authority.port_u16().filter(|port| *port != 0);
        if port.is_none() && authority.as_str() != host {
            return Err(bad("has a port that is not from 1 to 65535"));
        }
        if !is_https && host != "localhost" && !address.is_some_and(|address| address.is_loopback()) {
            return Err(Error::new(
                Code::PublicUrlInvalid,
                format!("Keys would cross the network to {host} as plain HTTP, which clients refuse."),
                "Use an https:// URL, with --tls-cert and --tls-key or behind a proxy that does TLS.",
            ));
        }
        let usual = if is_https { 443 } else { 80 };
        Ok(PublicUrl { is_https, host: host.to_owned(), port: port.filter(|port| *port != usual) })
    }

    /// `host` or `host:port`.
    pub fn authority(&self) -> String {
        self.port.map_or_else(|| self.host.clone(), |port| format!("{}:{port}", self.host))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_https { "https" } else { "http" }, self.authority())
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
