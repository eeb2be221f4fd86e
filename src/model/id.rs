//! The ids of rows in the database. Each is a type of its own, so that one cannot be passed in place of another.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// Declares an id, which JSON and text show as a plain number.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! { BoardId }
id! { PersonId }
id! { DeviceId }
id! { CredentialId }
id! {
    /// Names one member on one server for good; a name can be used again after its member is removed.
    MemberId
}
id! {
    /// Names a message in the search index. Everywhere else a message is named by its board and its `Seq`.
    MessageId
}

impl MemberId {
    /// No member has this id, since the database counts from 1.
    pub const NOBODY: MemberId = MemberId(0);
}

impl CredentialId {
    /// No credential has this id, since the database counts from 1.
    pub const NONE: CredentialId = CredentialId(0);
}

// A member's id is the only one that the API shows. The released OpenAPI document describes it as an `i64`.
impl PartialSchema for MemberId {
    fn schema() -> RefOr<Schema> {
        i64::schema()
    }
}

impl ToSchema for MemberId {
    fn name() -> Cow<'static, str> {
        i64::name()
    }
}
