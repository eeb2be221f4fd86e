//! Generations of a session's transcript: asking for one, taking its upload, reading it and deleting it.

use super::access::{self, person_only};
use super::{Call, device, page_size, session};
use crate::api::*;
use crate::model::message::check_text;
use crate::model::session::{MAX_FACT, SessionRef};
use crate::store::board::Lock;
use crate::store::device::Device as StoredDevice;
use crate::store::history::{self, StoredGeneration};
use crate::store::{self, Tx};

const MAX_GENERATIONS: usize = 20;
const MAX_GAPS: usize = 50;

/// While one is pending, asking again gives that one.
pub fn capture(tx: &mut Tx, call: &Call, id: SessionRef) -> Result<OneGeneration> {
    let found = session::usable(tx, call, Scope::History, id)?;
    let mut session = session::locked(tx, found)?;
    let device = session.device.map(|id| store::device::by_id(tx, id, Lock::None)).transpose()?;
    let Some(device) = device.filter(|device| !device.revoked) else {
        let message = format!("{id} is on no enrolled device, so nothing can read its transcript.");
        return Err(Error::new(Code::DeviceNotFound, message, "aboard device enroll --help"));
    };
    let mut kept = Vec::new();
    for stored in history::of_session(tx, id)? {
        match stored.about.state {
            CaptureState::Pending => return Ok(OneGeneration { generation: stored.about }),
            CaptureState::Stored => kept.push(stored.about.number),
            CaptureState::Refused => history::delete(tx, &stored.about)?,
        }
    }
    if kept.len() >= MAX_GENERATIONS {
        let hint = format!("aboard history delete {id} --generation {}", kept[0]);
        return Err(Error::new(Code::HistoryFull, format!("{id} has {MAX_GENERATIONS} generations already."), hint));
    }
    session.generations += 1;
    store::session::save(tx, &session)?;
    let by = match call.caller.agent {
        Some(_) => access::enter_as_agent(tx, call, Lock::None)?.me.name,
        None => call.caller.person.handle.clone(),
    };
    let about = Generation {
        session: id,
        number: session.generations,
        by,
        asked_at: call.now,
        state: CaptureState::Pending,
        stored_at: None,
        entries: 0,
        coverage: None,
        provenance: None,
        problem: None,
    };
    let (unique_id, reading, digest) = (call.random("capture")[..32].to_owned(), String::new(), String::new());
    let stored = StoredGeneration { about, unique_id, awaited_from: Some(device.id), reading, digest, bytes: 0 };
    tx.announce(device.change());
    history::save(tx, &stored).map(|()| OneGeneration { generation: stored.about })
}

fn missing(id: SessionRef, number: u32) -> Error {
    Error::new(Code::HistoryNotFound, format!("{id} has no generation {number}."), format!("aboard history show {id}"))
}

pub fn show(tx: &mut Tx, call: &Call, id: SessionRef, range: HistoryRange) -> Result<HistoryPage> {
    session::usable(tx, call, Scope::History, id)?;
    let (after, limit) = (range.after.unwrap_or(0), page_size(range.limit, DEFAULT_PAGE)?);
    let generations: Vec<Generation> = history::of_session(tx, id)?.into_iter().map(|it| it.about).collect();
    let is_stored = |it: &&Generation| it.state == CaptureState::Stored;
    let generation = match range.generation {
        Some(number) => Some(generations.iter().find(|it| it.number == number).ok_or_else(|| missing(id, number))?),
        None => generations.iter().rfind(is_stored),
    };
    let entries = generation.filter(is_stored).map(|it| history::entries(tx, it, after, limit)).transpose()?;
    Ok(HistoryPage { generation: generation.cloned(), after, entries: entries.unwrap_or_default(), generations })
}

/// Gives those that were deleted.
pub fn delete(tx: &mut Tx, call: &Call, id: SessionRef, which: WhichGeneration) -> Result<Generations> {
    person_only(call, "delete history")?;
    let found = session::of_callers_person(tx, call, id)?;
    let device = session::locked(tx, found)?.device;
    let mut generations: Vec<Generation> = history::of_session(tx, id)?.into_iter().map(|it| it.about).collect();
    generations.retain(|it| which.generation.is_none_or(|number| number == it.number));
    if let Some(number) = which.generation.filter(|_| generations.is_empty()) {
        return Err(missing(id, number));
    }
    generations.iter().try_for_each(|it| history::delete(tx, it))?;
    device.inspect(|&device| tx.announce(store::Change::Device { person: call.caller.person.id, device }));
    Ok(Generations { generations })
}

pub(super) fn awaited(tx: &mut Tx, device: &StoredDevice) -> Result<Vec<Capture>> {
    let mut captures = Vec::new();
    for StoredGeneration { about, unique_id, .. } in history::awaited_from(tx, device.id)? {
        let session = store::session::find(tx, about.session)?;
        captures.extend(session.map(|it| Capture { unique_id, harness: it.harness, native_id: it.native_id }));
    }
    Ok(captures)
}

pub(super) fn give_up(tx: &mut Tx, device: &StoredDevice) -> Result<()> {
    for mut stored in history::awaited_from(tx, device.id)? {
        refuse(tx, &mut stored, "The device was revoked.".to_owned())?;
        history::save(tx, &stored)?;
    }
    Ok(())
}

fn start_over(tx: &mut Tx, stored: &mut StoredGeneration) -> Result<()> {
    (stored.about.entries, stored.digest, stored.bytes) = (0, String::new(), 0);
    history::delete_entries(tx, &stored.about)
}

fn refuse(tx: &mut Tx, stored: &mut StoredGeneration, why: String) -> Result<()> {
    (stored.about.state, stored.about.problem, stored.awaited_from) = (CaptureState::Refused, Some(why), None);
    start_over(tx, stored)
}

pub fn upload(tx: &mut Tx, call: &Call, unique_id: &str, upload: Upload) -> Result<Uploaded> {
    let device = device::calling(tx, call, Lock::Take)?;
    check(&upload)?;
    let Some(mut stored) = history::awaited_from(tx, device.id)?.into_iter().find(|it| it.unique_id == unique_id)
    else {
        return Ok(Uploaded { entries: 0, pending: false });
    };
    if stored.reading != upload.reading {
        stored.reading.clone_from(&upload.reading);
        start_over(tx, &mut stored)?;
    }
    if let Some(why) = upload.refusal {
        refuse(tx, &mut stored, why)?;
    } else if upload.after == stored.about.entries {
        take(tx, call, &mut stored, upload)?;
    }
    if stored.awaited_from.is_none() {
        tx.announce(device.change());
    }
    history::save(tx, &stored)?;
    Ok(Uploaded { entries: stored.about.entries, pending: stored.awaited_from.is_some() })
}

fn check(Upload { reading, entries, provenance, refusal, .. }: &Upload) -> Result<()> {
    entries.iter().try_for_each(|entry| check_text("history entry", &entry.text, MAX_ENTRY))?;
    if provenance.as_ref().is_some_and(|it| it.gaps.len() > MAX_GAPS) {
        return Err(Error::invalid(format!("A generation names at most {MAX_GAPS} gaps.")));
    }
    let told =
        provenance.iter().flat_map(|it| it.gaps.iter().map(|gap| &gap.why).chain([&it.source, &it.source_digest]));
    let mut facts = told.chain(entries.iter().filter_map(|it| it.subagent.as_ref())).chain(refusal).chain([reading]);
    Ok(facts.try_for_each(|fact| check_text("fact of an upload", fact, 4 * MAX_FACT))?)
}

fn take(tx: &mut Tx, call: &Call, stored: &mut StoredGeneration, upload: Upload) -> Result<()> {
    for entry in &upload.entries {
        history::append(tx, &stored.about, entry)?;
        stored.about.entries += 1;
        stored.digest = entry.extend(&stored.digest);
        stored.bytes += entry.size() as i64;
    }
    match upload.provenance {
        _ if stored.bytes > MAX_HISTORY as i64 => refuse(tx, stored, "It is larger than a generation may be.".into()),
        Some(it) if it.digest != stored.digest => refuse(tx, stored, "What arrived is not what was read.".into()),
        Some(it) => {
            let about = &mut stored.about;
            about.coverage = Some(if it.gaps.is_empty() { Coverage::Complete } else { Coverage::Partial });
            (about.state, about.stored_at, about.provenance) = (CaptureState::Stored, Some(call.now), Some(it));
            stored.awaited_from = None;
            Ok(())
        }
        None => Ok(()),
    }
}
