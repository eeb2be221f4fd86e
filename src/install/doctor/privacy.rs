//! macOS asks the person before a program reaches the local network or reads some folders. A terminal has usually been
//! let in. A daemon that launchd started has not, and nothing tells it why it fails.

use crate::api::Code;
use crate::harness::setup::{Check, Level};
use crate::home::System;

/// The system has no way to ask what it has allowed, so this can only say where to look.
pub fn check(system: System, starts_at_login: bool, cannot_reach_a_server: bool) -> Option<Check> {
    if !system.guards_privacy() || !starts_at_login {
        return None;
    }
    let level = if cannot_reach_a_server { Level::Warning } else { Level::Info };
    let message = "The daemon starts at login. macOS may then keep it from a server on your own network, and from \
                   projects in Documents, Desktop, Downloads or iCloud Drive.";
    let fix = "Allow aboard in System Settings > Privacy & Security, under Local Network and under Files & Folders. \
               Or start it from a terminal: aboard down && aboard up";
    Some(Check::new("privacy", level, Code::PrivacyMayBlock, message, fix))
}

#[test]
fn only_a_mac_that_starts_the_daemon_at_login_is_told_of_privacy() {
    let level = |system, at_login, is_cut_off| check(system, at_login, is_cut_off).map(|check| check.level);
    assert_eq!(level(System::MacOs, true, false), Some(Level::Info));
    assert_eq!(level(System::MacOs, true, true), Some(Level::Warning));
    assert_eq!([level(System::MacOs, false, true), level(System::Linux, true, true)], [None; 2]);
}
