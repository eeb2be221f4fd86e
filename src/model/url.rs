//! An address on the web, as a task's link holds it.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct WebUrl {
    pub is_https: bool,
    /// In lower case, with its port unless that is the usual one.
    pub host: String,
    /// The path, query and fragment, as they were given.
    pub rest: String,
}

impl WebUrl {
    /// None for any other scheme, and for a user name or password, with which a link can pose as another host's.
    pub fn parse(text: &str) -> Option<WebUrl> {
        let text = text.trim();
        let text = text.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')).unwrap_or(text);
        let (scheme, after) = text.split_once("://")?;
        let is_https = scheme.eq_ignore_ascii_case("https");
        let (host, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
        let host = host.strip_suffix(if is_https { ":443" } else { ":80" }).unwrap_or(host).to_lowercase();
        let is_sound = (is_https || scheme.eq_ignore_ascii_case("http"))
            && !host.is_empty()
            && host.chars().all(|c| c.is_alphanumeric() || "-._:[]".contains(c))
            && !rest.contains(|c: char| c.is_whitespace() || c.is_control());
        is_sound.then(|| WebUrl { is_https, host, rest: rest.to_owned() })
    }

    pub fn origin(&self) -> String {
        format!("http{}://{}", if self.is_https { "s" } else { "" }, self.host)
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
