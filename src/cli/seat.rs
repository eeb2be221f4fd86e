//! Taking a seat: what `pair`, `join` and `resume` share.

use serde::Serialize;

use super::Context;
use super::output::{BOLD, WARN};
use crate::api::{Agent, Board, Error, Joined, NewAgent, Result};
use crate::control::{Reply, Request};
use crate::harness;
use crate::home::credentials::SeatRef;
use crate::model::Name;

#[derive(Serialize)]
pub struct TakenSeat {
    pub board: Board,
    pub agent: Agent,
    /// The session had this seat already.
    pub kept: bool,
    /// Whether messages arrive by themselves. Null when no session holds the seat.
    pub hooked: Option<bool>,
}

/// The seat that this session has on a board, if any.
pub fn already_held(context: &Context, board: &Name) -> Result<Option<TakenSeat>> {
    let server = context.server_name()?;
    let seated = context.seated()?;
    let seat = seated.seats.iter().find(|seat| seat.server == server && seat.board == *board);
    seat.map(|seat| describe(context, seat, true, Some(seated.hooked))).transpose()
}

pub fn describe(context: &Context, seat: &SeatRef, kept: bool, hooked: Option<bool>) -> Result<TakenSeat> {
    let client = context.server(&seat.server)?.agent(seat)?;
    let agent = client.me()?.agent.ok_or_else(|| Error::internal("an agent's token names no agent"))?;
    Ok(TakenSeat { board: client.board(&seat.board)?.board, agent, kept, hooked })
}

/// Makes an agent, and gives it to this session if there is one.
pub fn take_new(context: &Context, board: &Name, mut new: NewAgent) -> Result<TakenSeat> {
    let session = context.session.as_ref();
    new.harness = new.harness.or(session.map(|session| Name::fixed(session.harness.name())));
    let harness = new.harness.as_deref().and_then(harness::named).or(session.map(|session| session.harness));
    new.name_stem = harness.map(|harness| Name::fixed(harness.seat_name()));
    new.for_agent = session.is_some();
    let person = context.person()?;
    let Joined { board, agent, token } = person.create_agent(board, &new)?;
    let seat = SeatRef { server: context.server_name()?, board: board.name.clone(), agent: agent.name.clone() };
    match context.home.save_token(&seat, &token).and_then(|()| bind(context, &seat)) {
        Ok(None) => Ok(TakenSeat { board, agent, kept: false, hooked: None }),
        Ok(hooked) => describe(context, &seat, false, hooked),
        Err(error) => {
            // An agent that was left behind would collect mail, and keep its name from the next attempt.
            let _ = person.remove_agent(&seat.board, &seat.agent);
            let _ = context.home.forget_token(&seat);
            Err(error)
        }
    }
}

/// Gives a seat to this session, and says whether its hooks run. None if there is no session that can hold one.
pub fn bind(context: &Context, seat: &SeatRef) -> Result<Option<bool>> {
    let Some(session) = context.session.as_ref().and_then(|session| session.info.clone()) else { return Ok(None) };
    match context.ask_daemon(&Request::Bind { session, seat: seat.clone() })? {
        Some(Reply::Seats(seated)) if seated.closed => Err(context.closed_session()),
        Some(Reply::Seats(seated)) => Ok(Some(seated.hooked)),
        _ => Err(Error::internal("the daemon did not confirm the seat")),
    }
}

impl TakenSeat {
    pub fn render(&self, context: &Context) -> String {
        let Agent { name, role, .. } = &self.agent;
        let board = &self.board;
        let lead = if self.kept { "You are already" } else { "You are" };
        let title =
            if board.title.is_empty() { String::new() } else { format!(" ({})", context.sanitize(&board.title)) };
        let mut text = format!("{lead} {BOLD}@{name}{BOLD:#} on {BOLD}{}{BOLD:#}{title}, as {role}.\n", board.name);
        if let Some(role) = board.roles.iter().find(|known| known.name == *role && !known.duty.is_empty()) {
            text += &format!("Your part: {}\n", context.sanitize(&role.duty));
        }
        if !board.charter.trim().is_empty() {
            text += &format!("\n{BOLD}Charter{BOLD:#}\n{}\n", super::transcript::indented(context, &board.charter));
        }
        let by_hand = format!("  aboard say --as {name} 'Hello'\n  aboard inbox --as {name} --wait 60\n");
        let harness = context.session.as_ref().map(|session| session.harness);
        text + &match (self.hooked, harness) {
            (Some(true), _) => "Messages for you arrive in this session by themselves.\n".to_owned(),
            (Some(false), _) => format!(
                "{WARN}No hook of aboard's has run in this session, so messages may not arrive by themselves.{WARN:#}\n\
                 Your user can find out why with `aboard doctor`. Until then, read them with: aboard inbox --wait 60\n"
            ),
            (None, Some(harness)) if harness.hooks().is_none() => format!(
                "{WARN}aboard has no hooks in {}, so nothing will wake this session.{WARN:#}\n\
                 Name yourself in each command, and wait for messages yourself:\n{by_hand}",
                harness.title()
            ),
            (None, Some(harness)) => format!(
                "{WARN}aboard is not set up in {}, so messages will not arrive by themselves.{WARN:#}\n\
                 Your user can run `aboard init` and restart this session. Until then:\n{by_hand}",
                harness.title()
            ),
            (None, None) => format!("This is not an agent's session, so name the agent in each command:\n{by_hand}"),
        }
    }
}
