//! The types that travel between the server and its clients, a file for each feature.
//!
//! Nothing here knows HTTP, SQL or who may do what. The doc comments of these types become the OpenAPI document, and a
//! type that has been renamed keeps its released name there with `#[schema(as = ..)]`.
//!
//! - A request is named `NewX`, `XChange` or `XFilter`. It refuses unknown fields. A field that is added to one must be
//!   left out of the JSON while it is unused, or an older server would refuse every such request. The client leaves
//!   out `None` by itself; any other type needs `skip_serializing_if`.
//! - An answer is named `OneX` or `Xs`, round an `X`. It ignores unknown fields, and reads unknown values with
//!   `tolerant`. A field that is added to one needs a default, since an older server does not send it.
//! - `payload` holds what is hashed into a board's record, apart from the requests that cause it.
//! - `feature` is the handshake between versions, and `error` the catalogue of error codes.

mod agent;
mod attention;
mod board;
mod bookmark;
mod browser;
mod code;
mod detail;
mod device;
mod dispatch;
mod error;
mod evidence;
mod feature;
mod grant;
mod handoff;
mod history;
mod inbox;
mod key;
mod lock;
mod log;
mod message;
mod notification;
mod payload;
mod permission;
mod person;
mod record;
mod session;
mod space;
mod stream;
mod task;
mod tolerant;

pub use agent::*;
pub use attention::*;
pub use board::*;
pub use bookmark::*;
pub use browser::*;
pub use code::*;
pub use detail::*;
pub use device::*;
pub use dispatch::*;
pub use error::*;
pub use evidence::*;
pub use feature::*;
pub use grant::*;
pub use handoff::*;
pub use history::*;
pub use inbox::*;
pub use key::*;
pub use lock::*;
pub use log::*;
pub use message::*;
pub use notification::*;
pub use payload::*;
pub use permission::*;
pub use person::*;
pub use record::*;
pub use session::*;
pub use space::*;
pub use stream::*;
pub use task::*;
