//! What differs between Linux and macOS.
//!
//! Code asks a [`System`] and never the compiler. So both answers are compiled everywhere, and tests drive either.

use std::io::{self, ErrorKind};
use std::path::Path;

/// When this process is out of descriptors, `sysinfo` reports a wrong boot time. Another process then seems to have
/// started decades after the boot, and at least this many seconds after it.
const IMPOSSIBLE_START_SECONDS: u64 = 30 * 365 * 24 * 60 * 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    Linux,
    MacOs,
}

impl System {
    pub const CURRENT: System = if cfg!(target_os = "macos") { System::MacOs } else { System::Linux };

    /// When a process started, in a form that setting the clock does not change. Both arguments are in Unix seconds.
    /// None if the system's answer cannot be right.
    pub fn steady_start(self, started_at: u64, booted_at: impl FnOnce() -> Option<u64>) -> Option<u64> {
        match self {
            // Linux counts from the boot, so a start time moves with the clock just as the boot time does.
            System::Linux => {
                let booted_at = booted_at().filter(|boot| started_at.abs_diff(*boot) < IMPOSSIBLE_START_SECONDS)?;
                Some(started_at.saturating_sub(booted_at))
            }
            // macOS notes the time once, and only the boot time moves. It gives 0 for a process that it cannot read.
            System::MacOs => Some(started_at).filter(|started_at| *started_at != 0),
        }
    }

    /// The outcome of setting a socket's option. macOS refuses that once the peer has closed. What the peer sent can
    /// still be read then, and nothing can block, so the option is not needed.
    pub fn socket_option(self, outcome: io::Result<()>) -> io::Result<()> {
        match outcome {
            Err(cause) if self == System::MacOs && cause.kind() == ErrorKind::InvalidInput => Ok(()),
            outcome => outcome,
        }
    }

    /// The program that opens a URL.
    pub const fn opener(self) -> &'static str {
        match self {
            System::Linux => "xdg-open",
            System::MacOs => "open",
        }
    }

    /// The program that shows a notification.
    pub const fn notifier(self) -> &'static str {
        match self {
            System::Linux => "notify-send",
            System::MacOs => "osascript",
        }
    }

    /// The folder of the profiles that an organisation pushes to a machine, as property lists.
    pub fn managed_preferences(self) -> Option<&'static Path> {
        (self == System::MacOs).then_some(Path::new("/Library/Managed Preferences"))
    }

    /// Whether a program needs the person's consent to reach the local network, or to read some of their folders.
    pub fn guards_privacy(self) -> bool {
        self == System::MacOs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOOT: u64 = 1_800_000_000;
    const START: u64 = BOOT + 500;

    #[test]
    fn a_start_stays_the_same_when_the_clock_is_set() {
        let linux = |correction: u64| System::Linux.steady_start(START + correction, || Some(BOOT + correction));
        let macos = |correction: u64| System::MacOs.steady_start(START, || Some(BOOT + correction));
        assert_eq!([linux(0), linux(2), linux(3600)], [Some(500); 3]);
        assert_eq!([macos(0), macos(2), macos(3600)], [Some(START); 3]);
    }

    #[test]
    fn a_start_that_was_not_read_is_unknown() {
        assert_eq!(System::Linux.steady_start(START, || Some(0)), None);
        assert_eq!(System::Linux.steady_start(START, || None), None);
        assert_eq!(System::MacOs.steady_start(0, || Some(BOOT)), None);
    }

    #[test]
    fn only_macos_may_refuse_an_option_because_the_peer_has_closed() {
        let refusal = || Err(rustix::io::Errno::INVAL.into());
        assert!(System::MacOs.socket_option(refusal()).is_ok());
        assert!(System::Linux.socket_option(refusal()).is_err());
        assert!(System::MacOs.socket_option(Err(rustix::io::Errno::BADF.into())).is_err());
    }
}
