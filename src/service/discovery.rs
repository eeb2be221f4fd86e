//! Taking a device's reports of itself and its sessions.

use super::gate::{Admitted, DeviceOnly};
use super::{Call, device, dispatch};
use crate::api::{DeviceReport, DeviceSettings, Error, ReportNoted, Result, SESSIONS_IN_A_REPORT, SessionFacts};
use crate::model::message::check_text;
use crate::model::session::{MAX_FACT, MAX_PERMITS};
use crate::model::{Name, Time};
use crate::store::board::Lock;
use crate::store::device::Device;
use crate::store::session::{self, Session};
use crate::store::{self, Tx};

pub fn report(tx: &mut Tx, call: &Admitted<DeviceOnly>, report: DeviceReport) -> Result<ReportNoted> {
    let mut device = device::calling(tx, call, Lock::Take)?;
    let listing = report.listing.unwrap_or_default();
    check(report.offer.as_ref(), &report.sessions, &listing)?;
    if !device.is_fresh(call.now) || report.offer.is_some() || !report.sessions.is_empty() || report.whole {
        tx.announce(device.change());
    }
    device.reported_at = Some(call.now);
    if let Some(offer) = report.offer {
        device.offer = offer;
    }
    store::device::save(tx, &device)?;
    for facts in report.sessions {
        save_session(tx, call, &device, facts, &listing)?;
    }
    if report.whole {
        session::mark_gone(tx, device.id, &listing, call.now)?;
    }
    Ok(ReportNoted { epoch: store::epoch(tx)? })
}

fn check(offer: Option<&DeviceSettings>, sessions: &[SessionFacts], listing: &str) -> Result<()> {
    if sessions.len() > SESSIONS_IN_A_REPORT || offer.is_some_and(|offer| offer.projects.len() > MAX_PERMITS) {
        let most = format!("{SESSIONS_IN_A_REPORT} sessions and {MAX_PERMITS} projects");
        return Err(Error::invalid(format!("One report names at most {most}.")));
    }
    let mut facts: Vec<&str> = Vec::new();
    if let Some(offer) = offer {
        facts.extend(offer.projects.iter().map(|allowed| allowed.project.as_str()));
        facts.push(&offer.host);
    }
    for session in sessions {
        super::session::check_native_id(&session.native_id)?;
        facts.push(&session.folder);
        facts.extend(session.remote.as_deref());
        facts.extend(session.branch.as_deref());
    }
    facts.push(listing);
    for fact in facts {
        check_text("fact of a report", fact, MAX_FACT)?;
    }
    Ok(())
}

/// A device's session of this id. One that was added by hand becomes the device's, with its tasks.
pub(super) fn adopt(tx: &mut Tx, device: &Device, harness: &Name, native_id: &str, now: Time) -> Result<Session> {
    let mut known = session::by_native_id(tx, device.person, harness, native_id)?;
    known.retain(|session| session.device.is_none_or(|id| id == device.id));
    let found = known.into_iter().max_by_key(|session| session.device);
    let found = match found {
        Some(found) => found,
        None => session::insert(tx, device.person, harness, native_id, now)?,
    };
    Ok(Session { device: Some(device.id), ..found })
}

fn save_session(tx: &mut Tx, call: &Call, device: &Device, facts: SessionFacts, listing: &str) -> Result<()> {
    let known = adopt(tx, device, &facts.harness, &facts.native_id, call.now)?;
    let is_same_state = (known.state, known.state_source) == (facts.state, facts.state_source);
    let session = Session {
        folder: facts.folder,
        remote: facts.remote,
        branch: facts.branch,
        started_at: facts.started_at,
        // A clock that runs ahead must not keep a session at the top of the list.
        active_at: facts.active_at.min(call.now),
        state: facts.state,
        state_source: facts.state_source,
        state_at: if is_same_state { known.state_at } else { call.now },
        listing: listing.to_owned(),
        gone: facts.gone,
        ..known
    };
    session::save(tx, &session)?;
    match facts.state_source.filter(|_| facts.attended && facts.state.is_open()) {
        Some(source) => {
            let evidence = format!("{} reported the session open on {} ({source})", session.harness, device.name);
            dispatch::step::note_opened(tx, call, session.id, &evidence)
        }
        None => Ok(()),
    }
}
