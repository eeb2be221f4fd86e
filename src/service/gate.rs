//! The one gate for authority: which kinds of caller each use case admits.
//!
//! A use case declares that in its signature, by taking an `Admitted<KeyOnly>`, an `Admitted<AnyMember>` or the like.
//! [`Call::admit`] is the only way to make one, so no use case can be reached without the check. Its route must name
//! the same type in order to compile, and the OpenAPI document and `docs/access.md` are generated from the routes.
//!
//! The gate looks at the credential alone. Which boards, tasks and sessions that caller may touch is decided behind it.

use std::marker::PhantomData;
use std::ops::Deref;

use super::Call;
use crate::api::{Code, Error, Result};
use crate::store::key::CredentialKind::{self, Agent, Browser, Device, Key};

/// Who may pass.
#[derive(Clone, Copy)]
pub struct Gate {
    pub kinds: &'static [CredentialKind],
    pub is_for_admins: bool,
}

/// A type that stands for one [`Gate`].
pub trait Admits: Clone + Send + Sync + 'static {
    const GATE: Gate;
}

macro_rules! gates {
    ($($(#[$meta:meta])* $name:ident = $kinds:expr, for_admins: $is_for_admins:literal;)+) => {$(
        $(#[$meta])*
        #[derive(Clone)]
        pub struct $name;

        impl Admits for $name {
            const GATE: Gate = Gate { kinds: &$kinds, is_for_admins: $is_for_admins };
        }
    )+};
}

gates! {
    /// A person or an agent.
    AnyMember = [Key, Browser, Agent], for_admins: false;
    AnyPerson = [Key, Browser], for_admins: false;
    AnyAdmin = [Key, Browser], for_admins: true;
    /// For whatever makes or ends a credential. A browser must not, since that would outlast its session.
    KeyOnly = [Key], for_admins: false;
    /// For whatever gives somebody power that would outlast a browser's session.
    AdminKey = [Key], for_admins: true;
    BrowserOnly = [Browser], for_admins: false;
    AgentOnly = [Agent], for_admins: false;
    DeviceOnly = [Device], for_admins: false;
}

/// A call that has passed the gate `A`.
pub struct Admitted<A>(Call, PhantomData<A>);

impl<A> Deref for Admitted<A> {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.0
    }
}

impl Call {
    pub fn admit<A: Admits>(self) -> Result<Admitted<A>> {
        self.require::<A>("do that")?;
        Ok(Admitted(self, PhantomData))
    }

    /// For a part of a use case that admits fewer callers than the whole does. `what` ends "Only a person may …".
    pub(super) fn require<A: Admits>(&self, what: &str) -> Result<()> {
        let Gate { kinds, is_for_admins } = A::GATE;
        let kind = self.caller.principal.kind();
        let (message, hint) = match (kind, kinds) {
            _ if kinds.contains(&kind) && (self.is_admin() || !is_for_admins) => return Ok(()),
            _ if kinds.contains(&kind) => (format!("Only an admin may {what}."), "`aboard people` lists them."),
            (_, [Agent]) => (format!("Only an agent may {what}."), "Use the agent's token."),
            (_, [Device]) => (format!("Only a device may {what}."), "aboard device enroll --help"),
            (_, [Browser]) => (format!("Only a browser may {what}."), "To end a key: aboard keys revoke NAME"),
            (Browser, _) => (format!("A browser may not {what}."), "Use a key, in a terminal."),
            _ => (format!("Only a person may {what}."), "Ask your user to do it."),
        };
        Err(Error::new(Code::Forbidden, message, hint))
    }
}
