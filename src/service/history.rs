//! Generations of a session's transcript: asking for one, taking its upload, reading it and deleting it.

use super::access;
use super::gate::{Admitted, AnyMember, AnyPerson, DeviceOnly};
use super::input::page_size;
use super::page::Page;
use super::{Call, device, session};
use crate::api::*;
use crate::model::message::check_text;
use crate::model::session::{MAX_FACT, SessionRef};
use crate::store::board::Lock;
use crate::store::device::Device as StoredDevice;
use crate::store::history::{self, StoredGeneration};
use crate::store::{self, Tx};

const MAX_GENERATIONS: usize = 20;
const MAX_GAPS: usize = 50;

/// Asks a session's device for a new generation. While one is pending, asking again gives that one.
pub fn capture(tx: &mut Tx, call: &Admitted<AnyMember>, id: SessionRef) -> Result<OneGeneration> {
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
            CaptureState::Refused => history::delete(tx, id, stored.about.number)?,
        }
    }
    if kept.len() >= MAX_GENERATIONS {
        let hint = format!("aboard history delete {id} --generation {}", kept[0]);
        return Err(Error::new(Code::HistoryFull, format!("{id} has {MAX_GENERATIONS} generations already."), hint));
    }
    session.generations += 1;
    store::session::save(tx, &session)?;
    let by = match call.agent() {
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
    let unique_id = call.random("capture")[..32].to_owned();
    let reading = String::new();
    let digest = String::new();
    let stored = StoredGeneration { about, unique_id, awaited_from: Some(device.id), reading, digest, bytes: 0 };
    tx.announce(device.change());
    history::save(tx, &stored)?;
    Ok(OneGeneration { generation: stored.about })
}

fn missing(id: SessionRef, number: u32) -> Error {
    Error::new(Code::HistoryNotFound, format!("{id} has no generation {number}."), format!("aboard history show {id}"))
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, id: SessionRef, range: HistoryRange) -> Result<Page<HistoryPage>> {
    session::usable(tx, call, Scope::History, id)?;
    let after = range.after.unwrap_or(0);
    let limit = page_size(range.limit, DEFAULT_PAGE)?;
    let generations: Vec<Generation> = history::of_session(tx, id)?.into_iter().map(|stored| stored.about).collect();
    let is_stored = |generation: &&Generation| generation.state == CaptureState::Stored;
    let generation = match range.generation {
        Some(number) => {
            Some(generations.iter().find(|generation| generation.number == number).ok_or_else(|| missing(id, number))?)
        }
        None => generations.iter().rfind(is_stored),
    };
    let entries =
        generation.filter(is_stored).map(|generation| history::entries(tx, generation, after, limit)).transpose()?;
    let frame = HistoryPage { generation: generation.cloned(), after, entries: Vec::new(), generations };
    Ok(Page { frame, slots: entries.unwrap_or_default() })
}

/// An entry that did not fit on its page.
pub fn entry(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    id: SessionRef,
    generation: u32,
    position: i64,
) -> Result<HistoryEntry> {
    session::usable(tx, call, Scope::History, id)?;
    history::entry(tx, id, generation, position)?.ok_or_else(|| missing(id, generation))
}

/// Erases a slice of what has been deleted or refused. False if nothing was left.
pub fn erase_discarded(tx: &mut Tx) -> Result<bool> {
    history::erase_slice(tx)
}

/// Gives those that were deleted.
pub fn delete(tx: &mut Tx, call: &Admitted<AnyPerson>, id: SessionRef, which: WhichGeneration) -> Result<Generations> {
    let found = session::of_callers_person(tx, call, id)?;
    let device = session::locked(tx, found)?.device;
    let mut generations: Vec<Generation> =
        history::of_session(tx, id)?.into_iter().map(|stored| stored.about).collect();
    generations.retain(|generation| which.generation.is_none_or(|number| number == generation.number));
    if let Some(number) = which.generation
        && generations.is_empty()
    {
        return Err(missing(id, number));
    }
    for generation in &generations {
        history::delete(tx, id, generation.number)?;
    }
    if let Some(device) = device {
        tx.announce(store::Change::Device { person: call.caller.person.id, device });
    }
    Ok(Generations { generations })
}

/// The generations that a device has yet to upload.
pub(super) fn awaited(tx: &mut Tx, device: &StoredDevice) -> Result<Vec<Capture>> {
    let mut captures = Vec::new();
    for StoredGeneration { about, unique_id, .. } in history::awaited_from(tx, device.id)? {
        let session = store::session::find(tx, about.session)?;
        if let Some(session) = session {
            captures.push(Capture { unique_id, harness: session.harness, native_id: session.native_id });
        }
    }
    Ok(captures)
}

/// Refuses the generations that a revoked device had yet to upload.
pub(super) fn give_up(tx: &mut Tx, device: &StoredDevice) -> Result<()> {
    for mut stored in history::awaited_from(tx, device.id)? {
        refuse(tx, &mut stored, "The device was revoked.".to_owned())?;
        history::save(tx, &stored)?;
    }
    Ok(())
}

fn start_over(stored: &mut StoredGeneration) {
    stored.about.entries = 0;
    stored.digest = String::new();
    stored.bytes = 0;
}

/// Ends the upload. What an earlier reading left beyond its last entry is of no use.
fn stop_awaiting(tx: &mut Tx, stored: &mut StoredGeneration) -> Result<()> {
    stored.awaited_from = None;
    let Generation { session, number, entries, .. } = stored.about;
    if history::has_entries_from(tx, session, number, entries)? {
        history::discard_entries(tx, session, number, entries)?;
    }
    Ok(())
}

fn refuse(tx: &mut Tx, stored: &mut StoredGeneration, why: String) -> Result<()> {
    stored.about.state = CaptureState::Refused;
    stored.about.problem = Some(why);
    start_over(stored);
    stop_awaiting(tx, stored)
}

pub fn upload(tx: &mut Tx, call: &Admitted<DeviceOnly>, unique_id: &str, upload: Upload) -> Result<Uploaded> {
    let device = device::calling(tx, call, Lock::Take)?;
    check(&upload)?;
    let Some(mut stored) =
        history::awaited_from(tx, device.id)?.into_iter().find(|stored| stored.unique_id == unique_id)
    else {
        return Ok(Uploaded { entries: 0, pending: false });
    };
    if stored.reading != upload.reading {
        stored.reading.clone_from(&upload.reading);
        start_over(&mut stored);
    }
    if let Some(why) = upload.refusal {
        refuse(tx, &mut stored, why)?;
    } else if upload.after == stored.about.entries {
        append_entries(tx, call, &mut stored, upload)?;
    }
    if stored.awaited_from.is_none() {
        tx.announce(device.change());
    }
    history::save(tx, &stored)?;
    Ok(Uploaded { entries: stored.about.entries, pending: stored.awaited_from.is_some() })
}

fn check(Upload { reading, entries, provenance, refusal, .. }: &Upload) -> Result<()> {
    for entry in entries {
        check_text("history entry", &entry.text, MAX_ENTRY)?;
    }
    let mut facts = Vec::new();
    if let Some(provenance) = provenance {
        if provenance.gaps.len() > MAX_GAPS {
            return Err(Error::invalid(format!("A generation names at most {MAX_GAPS} gaps.")));
        }
        facts.extend(provenance.gaps.iter().map(|gap| &gap.why));
        facts.extend([&provenance.source, &provenance.source_digest]);
    }
    facts.extend(entries.iter().filter_map(|entry| entry.subagent.as_ref()));
    facts.extend(refusal);
    facts.push(reading);
    for fact in facts {
        check_text("fact of an upload", fact, 4 * MAX_FACT)?;
    }
    Ok(())
}

fn append_entries(tx: &mut Tx, call: &Call, stored: &mut StoredGeneration, upload: Upload) -> Result<()> {
    for entry in &upload.entries {
        history::append(tx, &stored.about, entry)?;
        stored.about.entries += 1;
        stored.digest = entry.extend(&stored.digest);
        stored.bytes += entry.size() as i64;
    }
    match upload.provenance {
        _ if stored.bytes > MAX_HISTORY as i64 => refuse(tx, stored, "It is larger than a generation may be.".into()),
        Some(provenance) if provenance.digest != stored.digest => {
            refuse(tx, stored, "What arrived is not what was read.".into())
        }
        Some(provenance) => {
            let about = &mut stored.about;
            about.coverage = Some(if provenance.gaps.is_empty() { Coverage::Complete } else { Coverage::Partial });
            about.state = CaptureState::Stored;
            about.stored_at = Some(call.now);
            about.provenance = Some(provenance);
            stop_awaiting(tx, stored)
        }
        None => Ok(()),
    }
}
