//! What lies between a machine and the hosts that it reaches: proxies, gateways and certificates.

mod certificates;
pub mod openssl;
mod proxied;
mod proxy;

use serde_json::Value;

use crate::machine::{Machine, Run};
use crate::team::server::TeamServer;

/// The error of `aboard login`, which is null if that succeeds.
fn login_error(machine: &Machine, server: &TeamServer) -> Value {
    let finished = machine.command(&["login", &server.url, "--json"]).run_with_input(server.admin_key());
    assert!(!format!("{finished:?}").contains("sesame"), "{finished:?}");
    finished.json()["error"].take()
}
