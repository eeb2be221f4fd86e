//! A session's captured transcript. Each capture of it is a numbered generation.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tolerant;
use crate::model::chain::sha256;
use crate::model::session::SessionRef;
use crate::model::{Name, Time, words};

/// The most bytes in one entry's text.
pub const MAX_ENTRY: usize = 32 * 1024;
/// The most bytes in all the entries of one generation.
pub const MAX_HISTORY: usize = 64 << 20;

words! {
    #[schema(as = Voice)]
    Speaker {
        /// Whatever the harness gave the model as its user's words.
        User = "user",
        Assistant = "assistant",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryEntry {
    pub at: Option<Time>,
    pub role: Speaker,
    /// Null in the main conversation.
    pub subagent: Option<String>,
    pub text: String,
}

impl HistoryEntry {
    /// What it counts against [`MAX_HISTORY`]. An empty one takes room too.
    pub fn size(&self) -> usize {
        self.text.len() + 100
    }

    /// The digest of the entries up to this one, given that of those before it, which at first is empty.
    pub fn extend(&self, digest: &str) -> String {
        /// The fields that a digest covers. Devices and servers of every version must hash the same ones.
        #[derive(Serialize)]
        struct Hashed<'a> {
            at: &'a Option<Time>,
            role: &'a Speaker,
            subagent: &'a Option<String>,
            text: &'a str,
        }
        let HistoryEntry { at, role, subagent, text } = self;
        let canonical = serde_json_canonicalizer::to_string(&Hashed { at, role, subagent, text }).unwrap_or_default();
        sha256(digest.to_owned() + &canonical)
    }
}

words! {
    CaptureState {
        /// The device has yet to send all of it.
        Pending = "pending",
        Stored = "stored",
        /// `problem` says why.
        Refused = "refused",
    }
}

impl tolerant::HasFallback for CaptureState {
    const FALLBACK: CaptureState = CaptureState::Pending;
}

words! {
    Coverage { Complete = "complete", Partial = "partial" }
}

words! {
    GapKind {
        /// Its last turn has not ended.
        Growing = "growing",
        /// A record is cut off or cannot be read.
        Truncated = "truncated",
        MissingSubagent = "missing_subagent",
        /// Content that is not text, or of a kind that this aboard does not know.
        Unknown = "unknown",
        /// Past one of aboard's limits.
        TooLarge = "too_large",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub kind: GapKind,
    pub why: String,
}

/// Where a generation came from, and what it lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// The transcript's path on the device.
    pub source: String,
    /// How much of that file was read, and the SHA-256 of those bytes.
    pub source_bytes: u64,
    pub source_digest: String,
    /// SHA-256 over each entry in turn: of the digest so far, then the entry's RFC 8785 form.
    pub digest: String,
    /// How many credentials were masked.
    pub masked: u32,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Generation {
    pub session: SessionRef,
    pub number: u32,
    pub by: Name,
    pub asked_at: Time,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: CaptureState,
    pub stored_at: Option<Time>,
    pub entries: u32,
    /// Null until it is stored. An upload that finished may still be `partial`.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub coverage: Option<Coverage>,
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub provenance: Option<Provenance>,
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneGeneration {
    pub generation: Generation,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Generations {
    pub generations: Vec<Generation>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HistoryPage {
    /// The one that `entries` are of. Null if none is stored.
    pub generation: Option<Generation>,
    /// How many entries come before these.
    pub after: u32,
    #[serde(deserialize_with = "entries_of_any_version")]
    pub entries: Vec<HistoryEntry>,
    /// All of the session's, oldest first.
    pub generations: Vec<Generation>,
}

/// Pages are counted in entries, so one from a newer server cannot be left out. An unknown speaker reads as a tool.
fn entries_of_any_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<HistoryEntry>, D::Error> {
    #[derive(Deserialize)]
    struct Served {
        at: Option<Time>,
        role: String,
        subagent: Option<String>,
        text: String,
    }
    let to_entry = |Served { at, role, subagent, text }| HistoryEntry {
        at,
        role: role.parse().unwrap_or(Speaker::ToolResult),
        subagent,
        text,
    };
    Ok(Vec::<Served>::deserialize(deserializer)?.into_iter().map(to_entry).collect())
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct HistoryRange {
    /// By default the newest that is stored.
    pub generation: Option<u32>,
    /// Skip this many entries.
    pub after: Option<u32>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct WhichGeneration {
    /// By default all.
    pub generation: Option<u32>,
}

/// A generation that a device is asked for.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Capture {
    /// Random. It names this capture even after a restore has reused its number.
    #[serde(rename = "mark")]
    pub unique_id: String,
    pub harness: Name,
    pub native_id: String,
}

/// A part of a generation. One that is empty and `after` 0 only asks how far the upload has come.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Upload {
    /// Names the reading that these entries are from. Those of any other are thrown away.
    pub reading: String,
    /// How many entries come before these. Unless the server has just so many, it takes none.
    pub after: u32,
    pub entries: Vec<HistoryEntry>,
    /// With the last part.
    pub provenance: Option<Provenance>,
    /// Why the device will not send this generation. The other fields are then ignored.
    pub refusal: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Uploaded {
    /// How many entries the server has.
    pub entries: u32,
    /// False once the server wants no more.
    pub pending: bool,
}
