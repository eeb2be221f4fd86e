//! What a harness's own transcript shows of a dispatch whose runner cannot say.

use std::path::PathBuf;

use super::enrolment::Enrolment;
use super::journal::Entry;
use super::mask::Mask;
use super::transcript::{Record, Records};
use crate::api::Speaker;
use crate::envelope::notice;
use crate::harness::transcripts::Item;
use crate::model::dispatch::{DispatchState, MAX_PROMPT};

#[derive(PartialEq)]
pub enum Trace {
    NoTranscript,
    NoPrompt(PathBuf),
    Unended,
    CutOff,
    Replied(String),
}

pub fn trace(enrolment: &Enrolment, entry: &Entry) -> Trace {
    let found = enrolment.shelf(&entry.harness).zip(entry.progress.native_id.as_ref());
    let found = found.and_then(|(shelf, id)| Some((shelf, shelf.find(enrolment, id)?.0)));
    let Some((shelf, path)) = found else { return Trace::NoTranscript };
    let records = Records::open(&path, entry.offset, u64::MAX).into_iter().flatten();
    let whole = records.filter_map(|record| if let Record::Whole(record) = record { Some(record) } else { None });
    let (mark, mut items) =
        (notice::dispatch_mark(&entry.unique_id), whole.flat_map(|record| shelf.archive.read(&record)));
    if !items.any(|item| matches!(item, Item::Said(Speaker::User, text) if text.contains(&mark))) {
        return Trace::NoPrompt(path);
    }
    let mut reply = None;
    for item in items {
        match item {
            Item::Said(Speaker::Assistant, text) => reply = Some(text),
            Item::Ended(true) => return reply.map_or(Trace::CutOff, Trace::Replied),
            Item::Ended(false) => return Trace::CutOff,
            _ => {}
        }
    }
    Trace::Unended
}

impl Entry {
    /// `how` ends the sentence of its evidence.
    pub(super) fn note_created(&mut self, how: &str) {
        let progress = &mut self.progress;
        let (route, id) = (progress.route.map(|it| it.as_str()), progress.native_id.as_deref().unwrap_or_default());
        let evidence = format!("{}: {} session {id} {how}", route.unwrap_or_default(), self.harness);
        progress.created.get_or_insert(evidence);
        progress.state = DispatchState::Running;
    }

    pub(super) fn note_replied(&mut self, reply: &str, evidence: String, mask: &mut Mask) {
        let progress = &mut self.progress;
        (progress.state, progress.problem) = (DispatchState::Replied, None);
        (progress.reply, progress.replied) = (Some(mask.within(reply, MAX_PROMPT).0), Some(evidence));
    }

    /// Takes what the transcript proves, and no more.
    pub(super) fn learn(&mut self, trace: &Trace, enrolment: &Enrolment) {
        if !matches!(trace, Trace::NoTranscript | Trace::NoPrompt(_)) {
            self.note_created("has the prompt in its transcript");
        }
        if let Trace::Replied(reply) = trace {
            let evidence = format!("{}'s transcript shows that the turn ended", self.harness);
            self.note_replied(reply, evidence, &mut Mask::of(enrolment));
        }
    }

    /// For when nothing runs it any more. It is never started again.
    pub(super) fn conclude(&mut self, trace: &Trace, enrolment: &Enrolment) {
        self.learn(trace, enrolment);
        let (harness, device, id) =
            (&self.harness, &enrolment.name, self.progress.native_id.clone().unwrap_or_default());
        let folder = enrolment.folders.get(harness).map(|folder| folder.display().to_string()).unwrap_or_default();
        let (state, problem) = match trace {
            Trace::Replied(_) => return self.progress.end(DispatchState::Replied, None),
            Trace::Unended | Trace::CutOff => {
                let problem = "Its turn was cut off, and part of the work may be done. The session can be messaged.";
                (DispatchState::Failed, problem.to_owned())
            }
            Trace::NoPrompt(path) => {
                let check = format!("On {device}, check whether {} has it by now", path.display());
                (DispatchState::Uncertain, format!("The prompt was sent, and is not in the transcript. {check}."))
            }
            Trace::NoTranscript => {
                let check =
                    format!("On {device}, check whether {harness} has a session {id}, and what changed in the project");
                (
                    DispatchState::Uncertain,
                    format!("The prompt may have been sent, and {folder} has no transcript of it. {check}."),
                )
            }
        };
        let cause = self.progress.problem.take().filter(|_| self.progress.state != DispatchState::Uncertain);
        self.progress.end(state, Some(cause.iter().fold(problem, |problem, cause| format!("{cause} {problem}"))));
    }
}
