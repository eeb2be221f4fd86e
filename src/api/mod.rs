//! What travels between the server and its clients.

mod agent;
mod attention;
mod board;
mod bookmark;
mod browser;
mod error;
mod evidence;
mod grant;
mod handoff;
mod inbox;
mod key;
mod lock;
mod message;
mod person;
mod record;
mod stream;
mod task;

pub use agent::*;
pub use attention::*;
pub use board::*;
pub use bookmark::*;
pub use browser::*;
pub use error::*;
pub use evidence::*;
pub use grant::*;
pub use handoff::*;
pub use inbox::*;
pub use key::*;
pub use lock::*;
pub use message::*;
pub use person::*;
pub use record::*;
pub use stream::*;
pub use task::*;
