//! The hash chain of a board's record.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::{Name, Seq, Time};

/// What the first event of a board follows.
pub const GENESIS: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// The part of an event that every reader sees, and that its hash covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Link)]
pub struct ChainEntry {
    pub board: Name,
    pub seq: Seq,
    pub at: Time,
    pub kind: String,
    pub actor: Name,
    /// SHA-256 of the RFC 8785 form of `{"payload": …, "salt": …}`.
    pub digest: String,
    /// The hash of the event before.
    pub prev: String,
}

impl ChainEntry {
    pub fn hash(&self) -> String {
        canonical_hash(self)
    }
}

/// The salt keeps a withheld payload from being guessed from its digest.
pub fn digest(salt: &str, payload: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Salted<'a, T> {
        payload: &'a T,
        salt: &'a str,
    }
    canonical_hash(&Salted { payload, salt })
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn canonical_hash(value: &impl Serialize) -> String {
    sha256(serde_json_canonicalizer::to_vec(value).expect("our records hold nothing that JSON cannot"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_over_the_documented_bytes() {
        let entry = ChainEntry {
            board: Name::fixed("general"),
            seq: 1,
            at: Time(1000),
            kind: "k".into(),
            actor: Name::fixed("alex"),
            digest: "d".into(),
            prev: "p".into(),
        };
        let bytes = concat!(
            r#"{"actor":"alex","at":"1970-01-01T00:00:01.000Z","board":"general","#,
            r#""digest":"d","kind":"k","prev":"p","seq":1}"#
        );
        assert_eq!(entry.hash(), sha256(bytes));
        assert_eq!(digest("s", &"é"), sha256(r#"{"payload":"é","salt":"s"}"#));
    }
}
