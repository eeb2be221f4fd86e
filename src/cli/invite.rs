use std::time::Duration;

use serde::Serialize;

use super::output::{BOLD, heading_row, table};
use super::{Access, Command, Context, Outcome, connect, parse};
use crate::api::{Code, Error, NewBoard, NewJoinLine, NewPersonInvite, OnePersonInvite, Result};
use crate::client::Client;
use crate::home;
use crate::model::chain::sha256;
use crate::model::join::{INVITE_ID_LENGTH, PastedJoinLine};
use crate::model::time::brief;
use crate::model::{Name, Time};

/// Make a join line, or list and revoke the open ones
///
/// A line seats any number of your own sessions until it expires, and works for nobody else. If there is no board
/// yet, this makes one called general. With --person, an admin of a team server invites a colleague instead.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard invite
  aboard invite --board docs --role reviewer --ttl 2h
  aboard invite --person --board docs")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The role of whoever joins with it
    #[arg(long)]
    role: Option<String>,
    /// Make an invite, a link that brings one person to the team server, and with --board onto that board
    #[arg(long, conflicts_with = "role")]
    person: bool,
    /// How long it lasts, up to 30d [default: 24h, or 7d with --person]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    ttl: Option<Duration>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the join lines and invites that still work
    #[command(after_help = "Examples:\n  aboard invite list")]
    List,
    /// Stop a join line or an invite from working. Those who joined with it stay
    #[command(after_help = "Examples:\n  aboard invite revoke 7Q4-K2M")]
    Revoke {
        /// The code or the whole line; or a link, or its id
        #[arg(required = true)]
        code: Vec<String>,
    },
}

impl Command for Args {
    fn access(&self) -> Access {
        let is_for_person = matches!(&self.action, Some(Action::Revoke { code }) if person_invite_id(code).is_some());
        if self.person || is_for_person { Access::Person } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None if self.person => self.create_person_invite(context),
            None => self.create_join_line(context),
            Some(Action::Revoke { code }) if let Some(id) = person_invite_id(code) => context
                .print(&context.person()?.revoke_person_invite(&id)?, || format!("The link {id} no longer works.")),
            Some(Action::List) => list(context),
            Some(Action::Revoke { code }) => {
                let revoked = context.person()?.revoke_invite(&PastedJoinLine::parse(&code.join(" "))?.code)?;
                context.print(&revoked, || format!("The code {} no longer works.", revoked.join.code))
            }
        }
    }
}

/// The id of an invite for a person, given as that or as its URL. None for a join code, which is shorter.
///
/// The id is the start of the hash of the invite's secret.
fn person_invite_id(words: &[String]) -> Option<String> {
    let text = words.join(" ").trim().to_ascii_lowercase();
    let pasted = connect::Invite::parse(&text).ok().map(|invite| sha256(invite.secret)[..INVITE_ID_LENGTH].to_owned());
    pasted.or((text.len() == INVITE_ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(text))
}

#[derive(Serialize)]
struct Invited {
    #[serde(flatten)]
    made: OnePersonInvite,
    /// What the colleague pastes into a session.
    prompt: String,
}

impl Args {
    fn create_person_invite(&self, context: &Context) -> Result<Outcome> {
        let new = NewPersonInvite { board: context.named_board()?, ttl_seconds: self.ttl.map(parse::seconds) };
        let made = context.person()?.create_person_invite(&new)?;
        let link = made.link.clone().unwrap_or_default();
        let left = left(made.invite.expires_at);
        let prompt = format!(
            "Join my team on aboard: ask me which handle I want, then run `aboard setup '{link}' --handle HANDLE`, \
             outside any sandbox. That adds aboard's hooks and skill to my coding agents, and a rule that lets them \
             run `aboard` without asking me."
        );
        let reach = match &made.invite.board {
            Some(board) => format!("It puts them on the board {board}."),
            None => "It puts them on no board. For one that does, add --board NAME.".to_owned(),
        };
        let text = format!(
            "Send this to one colleague, in private. It works once, for {left}.\n{reach}\n\n\
             In a terminal:\n{BOLD}aboard connect '{link}'{BOLD:#}\n\
             Their handle will be their login, unless they add --handle and another.\n\n\
             Or pasted into their agent's session:\n{BOLD}{prompt}{BOLD:#}"
        );
        context.print(&Invited { made, prompt }, || text)
    }

    fn create_join_line(&self, context: &Context) -> Result<Outcome> {
        let role = parse::name(&self.role)?;
        let person = context.person()?;
        let ttl_seconds = self.ttl.map(parse::seconds);
        let invite = NewJoinLine { role, ttl_seconds, for_agent: context.session.is_some() };
        let made = person.create_invite(&board_to_join(context, &person)?, &invite)?;
        context.print(&made, || {
            let line = &made.join.line;
            let left = left(made.join.expires_at);
            format!("Paste this line into each session that should join. It works for {left}.\n\n{BOLD}{line}{BOLD:#}")
        })
    }
}

fn board_to_join(context: &Context, person: &Client) -> Result<Name> {
    if let Some(board) = context.named_board()? {
        return Ok(board);
    }
    if let Some(seat) = context.selected_seat()? {
        return Ok(seat.board);
    }
    let boards = person.boards()?.boards;
    if boards.is_empty() {
        return first_board(person);
    }
    context.unnamed_board(boards)
}

/// Makes `general`. If a racing command just made it, that one is used. If it is somebody else's private board, the
/// next free name is.
fn first_board(person: &Client) -> Result<Name> {
    for name in Name::fixed("general").numbered() {
        let made = match person.create_board(&NewBoard::called(name.clone())) {
            Err(error) if error.code == Code::BoardExists => person.board(&name),
            made => made,
        };
        if !made.as_ref().is_err_and(|error| error.code == Code::BoardNotFound) {
            return made.map(|_| name);
        }
    }
    Err(Error::internal("no free name"))
}

fn list(context: &Context) -> Result<Outcome> {
    let board = context.named_board()?;
    let person = context.person()?;
    let mut open = person.invites()?;
    open.invites.retain(|invite| board.as_ref().is_none_or(|board| *board == invite.board));
    open.links.retain(|invite| context.session.is_none() && (board.is_none() || board == invite.board));
    if context.session.is_some() {
        // A code for a reserved role would let an agent take a role that it was not given.
        let boards = person.boards()?.boards;
        let roles = || boards.iter().flat_map(|board| board.roles.iter().map(move |role| (&board.name, role)));
        open.invites
            .retain(|it| roles().any(|(board, role)| (board, &role.name) == (&it.board, &it.role) && !role.reserved));
    }
    context.print(&open, || {
        let rows = open.invites.iter().map(|invite| {
            [invite.code.clone(), invite.board.to_string(), invite.role.to_string(), left(invite.expires_at)].into()
        });
        let rows = rows.chain(open.links.iter().map(|invite| {
            let board = invite.board.as_deref().unwrap_or("-").to_owned();
            vec![invite.id.clone(), board, format!("a person, from @{}", invite.maker), left(invite.expires_at)]
        }));
        let rows: Vec<Vec<String>> =
            [heading_row(&["CODE", "BOARD", "ROLE", "LASTS"])].into_iter().chain(rows).collect();
        if rows.len() == 1 { "No join line is open. To make one: aboard invite".into() } else { table(&rows) }
    })
}

/// The time until then, with a second to spare, so that a new line of two hours does not read as one.
fn left(expires_at: Time) -> String {
    brief(expires_at.since(home::now()) + Duration::from_secs(1))
}
