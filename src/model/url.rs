//! The one parser of web addresses: a task's links, and the addresses of servers and forges.
//!
//! The `url` crate decides whether a host and a port are valid. It is as forgiving as a browser, so anything that it
//! would silently repair is refused first. Its spelling is not kept, since links are stored and compared as typed.

use core::net::IpAddr;
use std::fmt;

use url::Url;

/// An `http` or `https` URL.
#[derive(Clone, Debug, PartialEq)]
pub struct WebUrl {
    pub is_https: bool,
    /// The host in lower case, with its port unless that is the scheme's own.
    pub authority: String,
    /// The path, query and fragment, as they were given.
    pub rest: String,
    /// None for the scheme's own.
    pub port: Option<u16>,
}

/// Why some text is not a [`WebUrl`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UrlFault {
    Scheme,
    /// With a user name or a password, one host can be made to read as another.
    UserInfo,
    Host,
    Port,
    Whitespace,
}

impl WebUrl {
    /// Reads a link as it is pasted, perhaps between angle brackets.
    pub fn parse(text: &str) -> Option<WebUrl> {
        let text = text.trim();
        let text = text.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')).unwrap_or(text);
        WebUrl::parse_exact(text).ok()
    }

    /// Reads the address of a server that is to be contacted. Its host must be ASCII, and a colon needs a port.
    pub fn parse_server(text: &str) -> Result<WebUrl, UrlFault> {
        let mut url = WebUrl::parse_exact(text)?;
        if !url.authority.is_ascii() {
            return Err(UrlFault::Host);
        }
        if url.authority.ends_with(':') {
            return Err(UrlFault::Port);
        }
        url.authority = match url.port {
            Some(port) => format!("{}:{port}", url.host()),
            None => url.host().to_owned(),
        };
        Ok(url)
    }

    fn parse_exact(text: &str) -> Result<WebUrl, UrlFault> {
        let (scheme, after_scheme) = text.split_once("://").ok_or(UrlFault::Scheme)?;
        let is_https = scheme.eq_ignore_ascii_case("https");
        if !is_https && !scheme.eq_ignore_ascii_case("http") {
            return Err(UrlFault::Scheme);
        }
        let authority_length = after_scheme.find(['/', '?', '#']).unwrap_or(after_scheme.len());
        let (authority, rest) = after_scheme.split_at(authority_length);
        if authority.contains('@') {
            return Err(UrlFault::UserInfo);
        }
        // A URL's host may hold quotes and semicolons, and ours go into commands that a person is told to run.
        if !authority.chars().all(|c| c.is_alphanumeric() || "-._:[]".contains(c)) {
            return Err(UrlFault::Host);
        }
        if rest.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(UrlFault::Whitespace);
        }
        let origin = Url::parse(&format!("{scheme}://{authority}")).map_err(|cause| match cause {
            url::ParseError::InvalidPort => UrlFault::Port,
            _ => UrlFault::Host,
        })?;
        let usual_port = if is_https { ":443" } else { ":80" };
        let authority = authority.strip_suffix(usual_port).unwrap_or(authority).to_lowercase();
        Ok(WebUrl { is_https, authority, rest: rest.to_owned(), port: origin.port() })
    }

    /// The authority without its port. An IPv6 address keeps its brackets.
    pub fn host(&self) -> &str {
        match self.authority.rsplit_once(':') {
            Some((host, _port)) if !self.authority.ends_with(']') => host,
            _ => &self.authority,
        }
    }

    /// None if the host is a name, or an address in a form such as `127.1` that resolvers disagree on.
    pub fn ip_address(&self) -> Option<IpAddr> {
        self.host().trim_matches(['[', ']']).parse().ok()
    }

    pub fn is_loopback(&self) -> bool {
        self.host() == "localhost" || self.ip_address().is_some_and(|address| address.is_loopback())
    }

    /// The scheme and the authority.
    pub fn origin(&self) -> String {
        let scheme = if self.is_https { "https" } else { "http" };
        format!("{scheme}://{}", self.authority)
    }
}

impl fmt::Display for WebUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_spelling_and_cannot_hide_its_host() {
        let url = WebUrl::parse(" <HTTPS://GitLab.com:443/Team/App?x=1>\r\n").unwrap();
        assert_eq!(url.to_string(), "https://gitlab.com/Team/App?x=1");
        for bad in ["javascript://x", "https://a.example@b.example/", "https://a.example\\b", "https://", "a/b c"] {
            assert_eq!(WebUrl::parse(bad), None, "{bad}");
        }
    }
}
