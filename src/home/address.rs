//! Where the local server listens.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use super::{Env, Home, files};
use crate::api::{Code, Error, Result};

const DEFAULT_PORT: u16 = 7400;

impl Home {
    /// Under an `ABOARD_HOME`, it keeps the port that the server picked at its first start.
    pub fn local_address_file(&self) -> PathBuf {
        self.config.join("local-address.json")
    }

    /// None under an `ABOARD_HOME` whose server has yet to pick its port.
    pub fn local_address(&self, env: &Env) -> Result<Option<SocketAddr>> {
        match env.var("ABOARD_LOCAL_ADDR") {
            Some(text) => parse(text).map(Some),
            None if self.root.is_some() => files::read_json(&self.local_address_file()),
            None => Ok(Some((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())),
        }
    }

    pub fn save_local_address(&self, address: SocketAddr) -> Result<()> {
        files::write_json(&self.local_address_file(), &address)
    }
}

fn parse(text: &str) -> Result<SocketAddr> {
    let plain = text.trim().to_ascii_lowercase().replace("localhost", "127.0.0.1");
    let address = plain.trim_start_matches("http://").trim_end_matches('/').parse::<SocketAddr>().ok();
    address
        .filter(|address| address.ip() == Ipv4Addr::LOCALHOST || address.ip() == std::net::Ipv6Addr::LOCALHOST)
        .ok_or_else(|| {
            let message =
                format!("ABOARD_LOCAL_ADDR is {text:?}, and the local server listens only on 127.0.0.1 or [::1].");
            Error::new(Code::InvalidRequest, message, "export ABOARD_LOCAL_ADDR=127.0.0.1:7401")
        })
}
