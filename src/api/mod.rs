//! What travels between the server and its clients.

mod agent;
mod board;
mod error;
mod inbox;
mod key;
mod message;
mod person;
mod record;
mod stream;

pub use agent::*;
pub use board::*;
pub use error::*;
pub use inbox::*;
pub use key::*;
pub use message::*;
pub use person::*;
pub use record::*;
pub use stream::*;
