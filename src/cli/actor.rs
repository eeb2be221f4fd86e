//! Who a command acts as, and on which board.

use std::borrow::Borrow;

use super::Context;
use crate::api::{Agent, Board, Code, Error, Result};
use crate::client::Client;
use crate::home::credentials::{SeatRef, local};
use crate::model::Name;
use crate::model::wake::Presence;

/// An agent or the person, on one board.
pub struct Actor {
    pub client: Client,
    pub server: Name,
    pub board: Name,
    /// None for the person.
    pub seat: Option<SeatRef>,
    /// What a hinted command needs in order to mean this actor, such as ` --as ann --board docs`.
    pub flags: String,
}

impl Context {
    /// The selected agent, or the person only with `--me`. It is for speaking and taking mail.
    pub fn explicit_actor(&self) -> Result<Actor> {
        match self.selected_seat()? {
            Some(seat) => self.as_agent(seat),
            None if self.globals.me => self.as_person(),
            None => Err(self.no_agent("Say who you are with --as AGENT, or --me for yourself.")),
        }
    }

    /// The selected agent, or else the person if no agent runs the command.
    pub fn actor(&self) -> Result<Actor> {
        match self.selected_seat()? {
            Some(seat) => self.as_agent(seat),
            None if !self.is_run_by_agent() => self.as_person(),
            None => Err(self.no_agent("")),
        }
    }

    /// As [`Context::actor`], for what is about devices and needs no board. This machine may be the device.
    pub fn device_client(&self) -> Result<Client> {
        self.revive_daemon();
        match self.selected_seat()? {
            Some(seat) => self.as_agent(seat).map(|actor| actor.client),
            None if !self.is_run_by_agent() => self.person(),
            None => Err(self.no_agent("")),
        }
    }

    /// The person, on the selected agent's board if there is one.
    pub fn person_on_board(&self) -> Result<Actor> {
        match self.selected_seat()? {
            Some(seat) => self.person_on(seat.server, seat.board),
            None => self.as_person(),
        }
    }

    /// For a command that is about an agent, whoever runs it.
    pub fn required_seat(&self) -> Result<SeatRef> {
        self.selected_seat()?.ok_or_else(|| self.no_agent("Name one with --as AGENT; `aboard agents` lists them."))
    }

    fn no_agent(&self, hint_outside: &str) -> Error {
        let (message, hint) = match &self.session {
            session if self.is_tool() && session.as_ref().is_none_or(|session| session.info.is_none()) => (
                "The MCP server cannot tell which agent you are.",
                "Your user should start it with ABOARD_AGENT set to the agent's name.",
            ),
            None => ("No agent is selected.", hint_outside),
            Some(_) if self.seated().is_ok_and(|seated| seated.closed) => return self.closed_session(),
            Some(session) if session.info.is_none() => (
                "aboard is not set up in this harness, so it cannot tell which agent you are.",
                "Add --as NAME, with the name that `aboard pair` or `aboard join` gave you.",
            ),
            Some(_) => (
                "This session has no seat on a board.",
                "If your user asked you to take part: aboard pair, aboard join 'LINE' or aboard resume NAME.",
            ),
        };
        Error::new(Code::AgentNotSelected, message, format!("{hint}{}", self.if_it_is_the_person()))
    }

    pub fn named_board(&self) -> Result<Option<Name>> {
        Ok(self.globals.board.as_deref().map(Name::parse).transpose()?)
    }

    fn named_agent(&self) -> Result<Option<Name>> {
        let inherited = self.env.var("ABOARD_AGENT");
        // It was left behind with the session's other variables.
        if self.globals.agent.is_none() && inherited.is_some() && self.seated()?.closed {
            return Err(self.closed_session());
        }
        Ok(self.globals.agent.as_deref().or(inherited).map(Name::parse).transpose()?)
    }

    /// The one server on which this session, or else the named agent, has a seat that could be meant.
    pub(super) fn agents_server(&self) -> Result<Option<Name>> {
        if self.globals.me {
            return Ok(None);
        }
        let board = self.named_board()?;
        let named = self.named_agent()?;
        let is_meant = |seat: &SeatRef| {
            board.as_ref().is_none_or(|it| *it == seat.board) && named.as_ref().is_none_or(|it| *it == seat.agent)
        };
        let mut seats: Vec<SeatRef> = self.seated()?.seats.iter().filter(|seat| is_meant(seat)).cloned().collect();
        if let Some(name) = named.as_ref().filter(|_| seats.is_empty()) {
            seats = self.seats_with_tokens(name)?;
        }
        Ok(only_server(&seats))
    }

    /// On any server, the seats of this name that could be meant and whose tokens are here.
    fn seats_with_tokens(&self, name: &Name) -> Result<Vec<SeatRef>> {
        let board = self.named_board()?;
        let servers = self.home.team_servers().into_iter().map(|(server, _)| server).chain([local()]);
        let seats = servers.flat_map(|server| self.home.seats_named(&server, name));
        Ok(seats.filter(|seat| board.as_ref().is_none_or(|it| *it == seat.board)).collect())
    }

    /// The selected agent: that of `--as`, else `ABOARD_AGENT`, else this session's seat.
    pub fn selected_seat(&self) -> Result<Option<SeatRef>> {
        if self.globals.me {
            return Ok(None);
        }
        let named = self.named_agent()?;
        let board = self.named_board()?;
        let held = &self.seated()?.seats;
        let server = self.server_name()?;
        let is_meant = |seat: &SeatRef| {
            board.as_ref().is_none_or(|board| *board == seat.board)
                && named.as_ref().is_none_or(|name| *name == seat.agent)
                && (self.globals.server.is_none() || seat.server == server)
        };
        let mut meant: Vec<&SeatRef> = held.iter().filter(|seat| is_meant(seat)).collect();
        self.keep_preferred(&mut meant)?;
        match (&meant[..], &named, &board) {
            ([seat], ..) => Ok(Some((*seat).clone())),
            ([], Some(name), _) => {
                // One token of that name settles it with no request.
                let mut known = self.home.seats_named(&server, name);
                known.retain(is_meant);
                if known.len() == 1 { Ok(known.pop()) } else { self.find_seat(name).map(Some) }
            }
            ([], None, Some(board)) if !held.is_empty() => {
                let message = format!("This session has no seat on {board}, only on {}.", boards_of(held));
                Err(Error::new(Code::AgentNotSelected, message, "aboard status"))
            }
            ([], None, _) => Ok(None),
            (several, ..) if several.iter().all(|seat| seat.board == several[0].board) => {
                let servers = several.iter().map(|seat| &*seat.server).collect::<Vec<_>>().join(", ");
                let message = format!("This session has a seat on {} on several servers: {servers}.", several[0].board);
                Err(Error::new(Code::BoardNotSelected, message, "Name one with --server NAME."))
            }
            (several, ..) => Err(which_board("This session has seats on", boards_of(several.iter().copied()))),
        }
    }

    /// Of several seats, keeps those on the board of `ABOARD_BOARD`. It never rules out an only seat, since a session
    /// may have inherited the variable. Nothing weaker chooses for an agent, whose words must not move with its person.
    fn keep_preferred(&self, seats: &mut Vec<impl Borrow<SeatRef>>) -> Result<()> {
        if seats.len() > 1
            && let Some(preferred) = self.board_of_variable()?
            && seats.iter().any(|seat| seat.borrow().board == preferred)
        {
            seats.retain(|seat| seat.borrow().board == preferred);
        }
        Ok(())
    }

    /// The person's agent of this name: on the selected server, or else on the one other where it has been used.
    pub fn find_seat(&self, name: &Name) -> Result<SeatRef> {
        let selected = self.server_name()?;
        let found = self.find_seat_on(&selected, name);
        let is_absent =
            found.as_ref().is_err_and(|error| matches!(error.code, Code::MemberNotFound | Code::BoardNotFound));
        match only_server(&self.seats_with_tokens(name)?) {
            Some(other) if is_absent && other != selected && self.globals.server.is_none() => {
                self.find_seat_on(&other, name)
            }
            _ => found,
        }
    }

    fn find_seat_on(&self, server: &Name, name: &Name) -> Result<SeatRef> {
        let person = self.server(server)?.person()?;
        let boards = match self.named_board()? {
            Some(board) => vec![board],
            None => likeliest_boards(person.boards()?.boards),
        };
        let handle = person.me()?.handle;
        let mut agents = Vec::<Agent>::new();
        for board in &boards {
            agents.extend(person.agents(board)?.agents.into_iter().filter(|agent| agent.owner == handle));
        }
        let seat = |agent: &Agent| SeatRef { server: server.clone(), board: agent.board.clone(), agent: name.clone() };
        let mut seats: Vec<SeatRef> = agents.iter().filter(|agent| agent.name == *name).map(seat).collect();
        self.keep_preferred(&mut seats)?;
        if seats.len() > 1 {
            return Err(which_board(&format!("You have an agent @{name} on"), boards_of(&seats)));
        }
        seats.pop().ok_or_else(|| {
            let (place, hint) = match &boards[..] {
                [] => (String::new(), "aboard pair".to_owned()),
                [board] => (format!(" on {board}"), format!("aboard agents --board {board}")),
                _ => (String::new(), "aboard boards".to_owned()),
            };
            let nearest = name.nearest(agents.iter().map(|agent| &agent.name)).map(|name| format!("@{name}"));
            let hint = if *name == handle { "To act as yourself, use --me.".to_owned() } else { hint };
            Error::missing(Code::MemberNotFound, format!("You have no agent called @{name}{place}."), nearest, hint)
        })
    }

    fn as_agent(&self, seat: SeatRef) -> Result<Actor> {
        let server = self.server(&seat.server)?;
        let client = match self.home.token(&seat)? {
            Some(token) => server.with_credential(token),
            None => {
                server.renew_token(&seat)?;
                server.agent(&seat)?
            }
        };
        let held = &self.seated()?.seats;
        let is_own = held.contains(&seat);
        let is_present = |agent: Agent| agent.presence != Presence::NoSession;
        if self.session.is_some() && !is_own && client.me()?.agent.is_some_and(is_present) {
            return Err(Error::seat_held(&seat.agent, &seat.board));
        }
        let client = match self.session.as_ref().filter(|_| !is_own) {
            Some(session) => client.borrowed_by(session.info.as_ref().map(|info| info.key.to_string())),
            None => client,
        };
        let mut flags =
            if is_own || self.globals.agent.is_none() { String::new() } else { format!(" --as {}", seat.agent) };
        if held.len() > 1 || self.globals.board.is_some() {
            flags += &format!(" --board {}", seat.board);
        }
        if self.globals.server.is_some() || held.iter().any(|other| other.server != seat.server) {
            flags += &format!(" --server {}", seat.server);
        }
        Ok(Actor { client, server: seat.server.clone(), board: seat.board.clone(), seat: Some(seat), flags })
    }

    fn as_person(&self) -> Result<Actor> {
        let board = match self.named_board()? {
            Some(board) => board,
            None => self.unnamed_board(self.person()?.boards()?.boards)?,
        };
        self.person_on(self.server_name()?, board)
    }

    /// The board that is meant when none is named: the current one, or else the only one.
    pub fn unnamed_board(&self, boards: Vec<Board>) -> Result<Name> {
        match self.current_board(&boards)? {
            Some((board, _)) => Ok(board),
            None => only_board(boards),
        }
    }

    pub fn person_on(&self, server: Name, board: Name) -> Result<Actor> {
        let flags = [
            self.globals.me.then(|| " --me".to_owned()),
            self.globals.board.is_some().then(|| format!(" --board {board}")),
            self.globals.server.is_some().then(|| format!(" --server {server}")),
        ];
        let client = self.server(&server)?.person()?;
        let flags = flags.into_iter().flatten().collect();
        Ok(Actor { client, server, board, seat: None, flags })
    }
}

/// The server of these seats, if they are all on one.
fn only_server(seats: &[SeatRef]) -> Option<Name> {
    seats.first().map(|seat| seat.server.clone()).filter(|server| seats.iter().all(|seat| seat.server == *server))
}

/// The boards that are likeliest to be meant. Those that the person is on come first, and then those not archived.
fn likeliest_boards(boards: Vec<Board>) -> Vec<Name> {
    let rank = |board: &Board| (!board.joined, board.archived);
    let best = boards.iter().map(rank).min();
    boards.into_iter().filter(|board| Some(rank(board)) == best).map(|board| board.name).collect()
}

pub fn only_board(boards: Vec<Board>) -> Result<Name> {
    match &likeliest_boards(boards)[..] {
        [] => Err(Error::new(Code::BoardNotFound, "There is no board yet.", "aboard pair")),
        [board] => Ok(board.clone()),
        several => {
            let boards = several.iter().map(|name| &**name).collect::<Vec<_>>().join(", ");
            let hint = "Name one with --board NAME, or choose one for good: aboard board use NAME".to_owned();
            Err(Error { hint, ..which_board("You are on", boards) })
        }
    }
}

fn boards_of<'a>(seats: impl IntoIterator<Item = &'a SeatRef>) -> String {
    seats.into_iter().map(|seat| &*seat.board).collect::<Vec<_>>().join(", ")
}

fn which_board(lead: &str, boards: String) -> Error {
    Error::new(Code::BoardNotSelected, format!("{lead} several boards: {boards}."), "Name one with --board NAME.")
}
