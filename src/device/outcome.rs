//! Finding out from a harness's own transcript how far a dispatch got, when no runner can say.

use std::path::PathBuf;

use super::enrolment::Enrolment;
use super::journal::Entry;
use super::mask::Mask;
use super::records::{Record, Records};
use super::transcript_dir::TranscriptDir;
use crate::api::Speaker;
use crate::envelope::notice;
use crate::harness::transcripts::Item;
use crate::model::bounded_json::BoundedJson;
use crate::model::dispatch::{DispatchState, MAX_PROMPT};

/// What a transcript shows of a dispatch's prompt.
#[derive(PartialEq)]
pub enum Outcome {
    NoTranscript,
    /// The transcript at this path does not hold the prompt.
    NoPrompt(PathBuf),
    /// The harness has kept the prompt back, for its person to accept.
    Held,
    /// The prompt's turn has not ended.
    InTurn,
    /// The prompt's turn ended without a reply.
    CutOff,
    Replied(String),
}

pub fn look_up(enrolment: &Enrolment, entry: &Entry) -> Outcome {
    let id = entry.progress.native_id.as_ref();
    let Some((dir, transcript)) = id.and_then(|id| TranscriptDir::holding(enrolment, &entry.harness, id).next()) else {
        return Outcome::NoTranscript;
    };
    let Ok(records) = Records::open(&transcript.path, entry.offset, u64::MAX) else {
        return Outcome::NoPrompt(transcript.path);
    };
    let prompt_tag = notice::dispatch_mark(&entry.unique_id);
    let mut has_prompt = false;
    let mut was_held = false;
    let mut reply = None;
    for record in records {
        let Record::Parsed(BoundedJson { value: record, .. }) = record else { continue };
        for item in dir.transcripts.read(&record) {
            match item {
                Item::Text(Speaker::User, text) if text.contains(&prompt_tag) => has_prompt = true,
                Item::PromptHeld => was_held = true,
                _ if !has_prompt => {}
                Item::Text(Speaker::Assistant, text) => reply = Some(text),
                Item::TurnCompleted => return reply.map_or(Outcome::CutOff, Outcome::Replied),
                Item::TurnCutOff => return Outcome::CutOff,
                _ => {}
            }
        }
    }
    match (has_prompt, was_held) {
        (true, _) => Outcome::InTurn,
        (false, true) => Outcome::Held,
        (false, false) => Outcome::NoPrompt(transcript.path),
    }
}

fn held_problem(enrolment: &Enrolment) -> String {
    format!(
        "The session has not been given the prompt. It holds messages from outside, as Claude Code does while it \
         bypasses permissions. Somebody must accept this one in its terminal on {}, or it is dropped, by default \
         after 5 minutes. Setting \"crossSessionInbound\" to \"accept\" there lets later ones through.",
        enrolment.name
    )
}

impl Entry {
    /// Records the receipt `created`, unless it is there already. `how` ends the sentence of its evidence.
    pub(super) fn note_created(&mut self, how: &str) {
        let progress = &mut self.progress;
        if progress.created.is_none() {
            let route = progress.route.map(|route| route.as_str()).unwrap_or_default();
            let id = progress.native_id.as_deref().unwrap_or_default();
            progress.created = Some(format!("{route}: {} session {id} {how}", self.harness));
        }
        progress.state = DispatchState::Running;
    }

    /// Records the receipt `replied`.
    pub(super) fn note_replied(&mut self, reply: &str, evidence: String, mask: &mut Mask) {
        let progress = &mut self.progress;
        progress.state = DispatchState::Replied;
        progress.problem = None;
        progress.reply = Some(mask.apply_and_cut(reply, MAX_PROMPT).text);
        progress.replied = Some(evidence);
    }

    /// Records the receipts that the transcript proves, and no more.
    pub(super) fn note_outcome(&mut self, outcome: &Outcome, enrolment: &Enrolment) {
        match outcome {
            Outcome::NoTranscript | Outcome::NoPrompt(_) => {}
            // Nobody may be there to see that, so it is an item for the person at once.
            Outcome::Held => self.progress.end(DispatchState::Uncertain, Some(held_problem(enrolment))),
            Outcome::InTurn | Outcome::CutOff | Outcome::Replied(_) => {
                if self.progress.state == DispatchState::Uncertain {
                    self.progress.problem = None;
                }
                self.note_created("has the prompt in its transcript");
            }
        }
        if let Outcome::Replied(reply) = outcome {
            let evidence = format!("{}'s transcript shows that the turn ended", self.harness);
            self.note_replied(reply, evidence, &mut Mask::of(enrolment));
        }
    }

    /// Ends a dispatch that nothing runs any more. It is never started again.
    pub(super) fn end_with(&mut self, outcome: &Outcome, enrolment: &Enrolment) {
        self.note_outcome(outcome, enrolment);
        let device = &enrolment.name;
        let (state, mut problem) = match outcome {
            Outcome::Replied(_) => return self.progress.end(DispatchState::Replied, None),
            Outcome::Held => return,
            Outcome::InTurn | Outcome::CutOff => {
                let problem = "Its turn was cut off, and part of the work may be done. The session can be messaged.";
                (DispatchState::Failed, problem.to_owned())
            }
            Outcome::NoPrompt(path) => {
                let check = format!("On {device}, check whether {} has it by now", path.display());
                (DispatchState::Uncertain, format!("The prompt was sent, and is not in the transcript. {check}."))
            }
            Outcome::NoTranscript => (DispatchState::Uncertain, self.no_transcript_problem(enrolment)),
        };
        // A runner may have left the reason why it ended. An uncertain entry's problem is that of an earlier look.
        if self.progress.state != DispatchState::Uncertain
            && let Some(runners_reason) = &self.progress.problem
        {
            problem = format!("{runners_reason} {problem}");
        }
        self.progress.end(state, Some(problem));
    }

    fn no_transcript_problem(&self, enrolment: &Enrolment) -> String {
        let harness = &self.harness;
        let id = self.progress.native_id.as_deref().unwrap_or_default();
        let dirs = TranscriptDir::all(enrolment).filter(|dir| dir.harness == harness);
        let folders: Vec<_> = dirs.map(|dir| dir.folder.to_string_lossy()).collect();
        let prompt =
            if self.progress.created.is_some() { "The prompt was taken" } else { "The prompt may have been sent" };
        let why_unknown = match folders.is_empty() {
            true => format!("aboard reads no transcripts of {harness}"),
            false => format!("{} has no transcript of it", folders.join(" or ")),
        };
        format!(
            "{prompt}, and {why_unknown}. On {}, check whether {harness} has a session {id}, and what changed in the \
             project.",
            enrolment.name
        )
    }
}
