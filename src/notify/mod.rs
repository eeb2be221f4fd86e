//! Telling a person who is elsewhere what needs them: on the desktop, or through ntfy, Slack or a webhook.
//!
//! It runs in the daemon, so the server makes no outbound request and never learns a receiver's address. It decides
//! nothing about what needs the person: that is the server's `attention` list.
//!
//! A [`Receiver`] is one place that the person has added. [`Watch`] keeps a `notifier::Notifier` running for each
//! receiver and server. That asks `schedule` which items are due, claims them on the server so that no other machine
//! sends them, and sends each as a [`Notification`].
//!
//! | File | Its job |
//! |---|---|
//! | `address` | A receiver's secret URL, and the requests to it |
//! | `desktop`, `ntfy` | Sending to those two, and listening for ntfy's buttons |
//! | `buttons` | The questions that have buttons out, and which was pressed |
//! | `trouble` | Why a receiver fails, for `doctor` and `notify list` |

mod address;
mod buttons;
mod desktop;
mod notification;
mod notifier;
mod ntfy;
mod receiver;
mod schedule;
mod trouble;
mod watch;

pub use self::address::Address;
pub use self::desktop::Desktop;
pub use self::notification::Notification;
pub use self::receiver::{Destination, Kind, Receiver};
pub use self::trouble::{Direction, Trouble};
pub use self::watch::Watch;
