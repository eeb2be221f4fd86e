//! The questions whose options have been sent as buttons.
//!
//! Each button has a random code of its own, which means one option of one question. The first press settles the
//! question's choice, and after that none of its codes does anything. Only a question can have buttons, so nothing
//! that comes back this way can give a permission.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Receiver;
use crate::api::{Message, Result};
use crate::home::{self, Home, files};
use crate::model::{Name, Seq, Time};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    server: Name,
    pub board: Name,
    pub seq: Seq,
    /// After a backup is restored, the same number may mean another message.
    asked_at: Time,
    /// One for each option that has a button, in order.
    codes: Vec<String>,
    /// The option that was pressed, counted from 1. It has yet to be posted.
    pub chosen: Option<u32>,
}

impl Question {
    pub fn is(&self, message: &Message) -> bool {
        self.board == message.board && self.seq == message.seq && self.asked_at == message.at
    }
}

/// One receiver's file of questions, which the threads that send and the one that listens share.
pub struct Buttons {
    file: PathBuf,
}

impl Buttons {
    pub fn of(home: &Home, receiver: &Receiver) -> Buttons {
        Buttons { file: receiver.folder(home).join("buttons.json") }
    }

    fn read(&self) -> Vec<Question> {
        files::read_json(&self.file).ok().flatten().unwrap_or_default()
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Question>) -> T) -> Result<T> {
        let _lock = files::lock(&self.file.with_extension("lock"))?;
        let before = self.read();
        let mut questions = before.clone();
        let result = change(&mut questions);
        if questions != before {
            files::write_json(&self.file, &questions)?;
        }
        Ok(result)
    }

    /// Whether any button may still be pressed.
    pub fn are_out(&self) -> bool {
        self.read().iter().any(|question| question.chosen.is_none())
    }

    pub fn questions_on(&self, server: &Name) -> Vec<Question> {
        self.read().into_iter().filter(|question| question.server == *server).collect()
    }

    /// The codes for a question's first `count` options. A second try at sending it gets the same ones.
    pub fn codes_for(&self, server: &Name, message: &Message, count: usize) -> Result<Vec<String>> {
        self.change(|questions| {
            if let Some(known) = questions.iter().find(|known| known.server == *server && known.is(message)) {
                return known.codes.clone();
            }
            let codes: Vec<String> = std::iter::repeat_with(home::nonce).take(count).collect();
            questions.push(Question {
                server: server.clone(),
                board: message.board.clone(),
                seq: message.seq,
                asked_at: message.at,
                codes: codes.clone(),
                chosen: None,
            });
            codes
        })
    }

    /// Anything but the code of a button that is out is ignored.
    pub fn press(&self, code: &str) -> Result<()> {
        self.change(|questions| {
            for question in questions.iter_mut().filter(|question| question.chosen.is_none()) {
                question.chosen = (1..).zip(&question.codes).find(|(_, it)| *it == code).map(|(option, _)| option);
            }
        })
    }

    pub fn forget(&self, question: &Question) -> Result<()> {
        self.change(|questions| questions.retain(|known| known.codes != question.codes))
    }
}
