//! Uploading history. A reading is kept on disk until the server has all of it, so an upload that is cut off resumes.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::Device;
use super::enrolment::Enrolment;
use super::generation::{self, Reading};
use crate::api::{Capture, DeviceWork, Result, Upload};
use crate::control::SessionKey;
use crate::home::files;
use crate::model::chain::sha256;
use crate::model::session::SessionState;

const AGAIN_AFTER: Duration = Duration::from_secs(2);
/// With one more entry and the provenance, a part is still a request that the server takes.
const PART_BYTES: usize = 200 << 10;
const PART_ENTRIES: usize = 500;

pub fn run(device: &Device, work: &Receiver<DeviceWork>) {
    let (folder, mut due) = (device.home.device_state(&device.server).join("captures"), Vec::<Capture>::new());
    let spool = |capture: &Capture| folder.join(sha256(&capture.unique_id));
    loop {
        match work.recv_timeout(if due.is_empty() { Duration::MAX } else { AGAIN_AFTER }) {
            Ok(first) => due = work.try_iter().last().unwrap_or(first).captures,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        due.retain(|capture| {
            let sent = upload(device, capture, &spool(capture));
            sent.inspect_err(|error| tracing::warn!("an upload of history is put off: {error}")).is_err()
        });
        let wanted: Vec<PathBuf> = due.iter().map(spool).collect();
        let kept = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        kept.filter(|path| !wanted.contains(path)).for_each(|path| drop(files::remove(&path)));
    }
}

fn upload(device: &Device, capture: &Capture, spool: &Path) -> Result<()> {
    let send = |upload: Upload| device.client.upload_history(capture, &upload);
    let refuse = |why: String| send(Upload { refusal: Some(why), ..Upload::default() }).map(drop);
    let off = |name| format!("History is off on {name}. Its owner can run there: aboard device history on");
    let enrolment = device.enrolment()?;
    if !enrolment.history {
        return refuse(off(enrolment.name));
    }
    let kept = files::read_json(spool).ok().flatten();
    let Reading { name, entries, provenance } = match kept.map_or_else(|| read(device, &enrolment, capture), Ok) {
        Ok(reading) if spool.exists() => reading,
        Ok(reading) => files::write_json(spool, &reading).map(|()| reading)?,
        Err(why) => return refuse(why),
    };
    let mut taken = send(Upload { reading: name.clone(), ..Upload::default() })?;
    while taken.pending {
        if !device.enrolment()?.history {
            return refuse(off(enrolment.name));
        }
        let (rest, mut bytes) = (entries.get(taken.entries as usize..).unwrap_or_default(), 0);
        let fits = |entry: &&_| {
            let has_room = bytes < PART_BYTES;
            bytes += serde_json::to_vec(entry).map_or(0, |json| json.len());
            has_room
        };
        let part: Vec<_> = rest.iter().take(PART_ENTRIES).take_while(fits).cloned().collect();
        let provenance = (part.len() == rest.len()).then(|| provenance.clone());
        taken = send(Upload { reading: name.clone(), after: taken.entries, entries: part, provenance, refusal: None })?;
    }
    Ok(())
}

/// Or else why it cannot be.
fn read(device: &Device, enrolment: &Enrolment, capture: &Capture) -> Result<Reading, String> {
    let missing = || format!("Its transcript is not under the roots of {}.", enrolment.name);
    let shelf = enrolment.shelf(&capture.harness).ok_or_else(missing)?;
    let (path, _) = shelf.find(enrolment, &capture.native_id).ok_or_else(missing)?;
    let key = SessionKey { harness: capture.harness.clone(), id: capture.native_id.clone() };
    let is_busy = device.live_sessions(enrolment).get(&key).is_some_and(|it| it.state != SessionState::Idle);
    generation::read(enrolment, shelf, &path, is_busy)
        .map_err(|cause| format!("Its transcript is unreadable: {cause}."))
}
