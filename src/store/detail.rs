//! What each agent's daemon last said of its session, and the answers that wait for that daemon.

use serde::{Deserialize, Serialize};

use super::agent::Member;
use super::sql::{Tx, json, params};
use crate::api::{Result, SessionDetail, Verdict};
use crate::model::Time;
use crate::model::id::{MemberId, PersonId};

/// Stored as JSON. Its times are the server's own.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredDetail {
    pub detail: SessionDetail,
    /// When the server learnt of the end of its last turn.
    pub rest_since: Option<Time>,
    pub failing_since: Option<Time>,
    /// For requests that the daemon still reports.
    pub answers: Vec<StoredAnswer>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredAnswer {
    pub verdict: Verdict,
    pub at: Time,
    /// The person gives it to the daemon themselves, so the server does not.
    pub on_its_machine: bool,
}

pub fn find(tx: &mut Tx, member: MemberId) -> Result<Option<StoredDetail>> {
    tx.first("SELECT content FROM session_details WHERE member_id = :member", params![member], |row| {
        row.json("content")
    })
}

pub fn of_person(tx: &mut Tx, person: PersonId) -> Result<Vec<(MemberId, StoredDetail)>> {
    let sql = "SELECT member_id, content FROM session_details WHERE person_id = :person ORDER BY member_id";
    tx.all(sql, params![person], |row| Ok((row.get("member_id")?, row.json("content")?)))
}

pub fn save(tx: &mut Tx, member: &Member, stored: &StoredDetail) -> Result<()> {
    let sql = "INSERT INTO session_details (member_id, person_id, content) VALUES (:member, :person, :content)
               ON CONFLICT (member_id) DO UPDATE SET content = :content";
    tx.execute(sql, params![member = member.id, person = member.person, content = json(stored)?])
}

pub fn delete(tx: &mut Tx, member: MemberId) -> Result<()> {
    tx.execute("DELETE FROM session_details WHERE member_id = :member", params![member])
}
