//! Whose request it is, by address.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, Request};
use ipnet::IpNet;

/// The proxies whose `X-Forwarded-For` the operator says to believe.
#[derive(Default)]
pub struct Proxies(pub Vec<IpNet>);

impl Proxies {
    /// Each proxy adds its own peer at the end, so the list is read backwards, and only while a proxy of ours wrote it.
    pub fn client(&self, request: &Request) -> Option<IpAddr> {
        let mut client = request.extensions().get::<ConnectInfo<SocketAddr>>()?.ip().to_canonical();
        let lines = request.headers().get_all("x-forwarded-for").iter().rev();
        for hop in lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')) {
            match parse(hop) {
                Some(next) if self.0.iter().any(|proxy| proxy.contains(&client)) => client = next,
                _ => break,
            }
        }
        Some(client)
    }
}

/// Some proxies add the port.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let address: IpAddr = hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()?;
    Some(address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_our_own_proxies_wrote_is_believed() {
        let proxies = Proxies(vec!["10.0.0.0/8".parse().unwrap()]);
        for (peer, lines, client) in [
            ("192.0.2.1:1", &["192.0.2.9"][..], "192.0.2.1"),
            ("10.0.0.1:1", &[], "10.0.0.1"),
            ("10.0.0.1:1", &["192.0.2.9, 192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1:1", &["192.0.2.9", "192.0.2.1:443,10.0.0.2"], "192.0.2.1"),
            ("10.0.0.1:1", &["é, 192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1:1", &["192.0.2.9, unknown"], "10.0.0.1"),
            ("[::ffff:10.0.0.1]:1", &["[2001:db8::1]:5"], "2001:db8::1"),
        ] {
            let request = Request::builder().extension(ConnectInfo::<SocketAddr>(peer.parse().unwrap()));
            let request =
                lines.iter().fold(request, |request, line| request.header("x-forwarded-for", line.as_bytes()));
            assert_eq!(proxies.client(&request.body(().into()).unwrap()), client.parse().ok(), "{peer} {lines:?}");
        }
    }
}
