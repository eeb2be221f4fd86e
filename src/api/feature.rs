//! The handshake: what has been added to the API since the first release, and which side has it.
//!
//! Each request from aboard's client and each answer from the server lists its sender's features in a header. So the
//! handshake costs no request of its own. The first release sends no such header, and has none of the features.

use serde_json::Value;

pub const FEATURES_HEADER: &str = "aboard-features";

/// Declares each feature as `Variant = ("name in the header", "what a server without it cannot do")`.
macro_rules! features {
    ($($variant:ident = ($name:literal, $ability:literal)),+ $(,)?) => {
        /// One addition to the API.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(dead_code, reason = "some are used only by the board view and by other programs")]
        pub enum Feature {
            $($variant),+
        }

        /// This program's value for [`FEATURES_HEADER`].
        pub const OUR_FEATURES: &str = features!(@join $($name)+);

        impl Feature {
            fn name(self) -> &'static str {
                match self { $(Feature::$variant => $name),+ }
            }

            /// Completes the sentence "The server is too old to …".
            pub fn ability(self) -> &'static str {
                match self { $(Feature::$variant => $ability),+ }
            }
        }
    };
    (@join $first:literal $($rest:literal)*) => { concat!($first $(, ",", $rest)*) };
}

features! {
    InboxRestore = ("inbox-restore", "make received messages unread again"),
    InboxSkip = ("inbox-skip", "skip quiet messages"),
    PersonRename = ("person-rename", "rename a person"),
    QuestionDismiss = ("question-dismiss", "dismiss a question"),
    StepSeen = ("step-seen", "refuse a step on a task that has changed"),
    Worktrees = ("worktrees", "ask a device for a worktree"),
    TaskSearch = ("task-search", "search tasks, or list them by member or by when they finished"),
    Log = ("log", "give a board's log"),
    NotificationClaims = ("notification-claims", "share notifications out among your machines"),
    SearchBefore = ("search-before", "search before a given message"),
    LockQueue = ("lock-queue", "wake an agent when a lock is free"),
    TaskCode = ("task-code", "keep a task's code, or merge it"),
    TaskPriority = ("task-priority", "give a task a priority"),
    TaskReopen = ("task-reopen", "reopen a task"),
    KeyMakers = ("key-makers", "revoke what was made with a key"),
    RuleRefusals = ("rule-refusals", "say why a rule passes a task over"),
    Stalls = ("stalls", "tell of work that stands still"),
    PermissionRelay = ("permission-relay", "take an answer to a permission prompt"),
    TaskRetract = ("task-retract", "retract a task's text"),
    NoIdleWake = ("no-idle-wake", "tell of a session that cannot be woken"),
    Storage = ("storage", "say what takes its space, or expire anything"),
}

impl Feature {
    /// Whether the other side's [`FEATURES_HEADER`] names this feature.
    pub fn is_listed_in(self, header: &str) -> bool {
        header.split(',').any(|name| name.trim() == self.name())
    }
}

/// A value of an enum that answers have gained. The first release's client fails on an answer that holds one.
pub struct NewerValue {
    /// A client that lists this feature is given the value as it is.
    pub feature: Feature,
    /// The JSON field that holds the value, or a list with the value in it.
    pub field: &'static str,
    pub value: &'static str,
    /// What any other client is given in its place. With None, the list item that holds the value is left out.
    pub stand_in: Option<&'static str>,
}

/// A test in `server::handshake` fails when an answer gains a value that is not listed here.
pub const NEWER_VALUES: &[NewerValue] = &[
    NewerValue { feature: Feature::RuleRefusals, field: "kind", value: "rule", stand_in: None },
    NewerValue { feature: Feature::Stalls, field: "kind", value: "stalled", stand_in: None },
    NewerValue { feature: Feature::Stalls, field: "kind", value: "limited", stand_in: None },
    NewerValue { feature: Feature::Stalls, field: "kind", value: "exited", stand_in: None },
    NewerValue { feature: Feature::Stalls, field: "kind", value: "unclaimed", stand_in: None },
    NewerValue { feature: Feature::NoIdleWake, field: "reason", value: "next_prompt", stand_in: Some("quiet") },
];

impl NewerValue {
    /// Takes this value out of an answer.
    pub fn hide_in(&self, answer: &mut Value) {
        self.hide_below("", answer);
    }

    /// Returns false if `json`, which is the content of `field`, must be left out of the nearest list round it.
    fn hide_below(&self, field: &str, json: &mut Value) -> bool {
        match json {
            Value::String(text) if field == self.field && text == self.value => {
                let Some(stand_in) = self.stand_in else { return false };
                *text = stand_in.to_owned();
                true
            }
            Value::Array(items) => {
                items.retain_mut(|item| self.hide_below(field, item));
                true
            }
            Value::Object(fields) => {
                let mut is_readable = true;
                // An event's payload is hashed, so it must not change. Clients pass over one that they cannot read.
                for (name, content) in fields.iter_mut().filter(|(name, _)| *name != "payload") {
                    is_readable &= self.hide_below(name, content);
                }
                is_readable
            }
            _ => true,
        }
    }
}
