//! Redeeming an invite for a person.

use regex_lite::Regex;
use serde::Serialize;

use super::{Command, Context, Outcome, parse, servers};
use crate::api::{AcceptInvite, Code, Error, Person, RedeemInvite, Redeemed, Result};
use crate::client::Server;
use crate::home::servers::{Origin, TeamServer};
use crate::home::{self, files};
use crate::model::Name;
use crate::model::chain::sha256;
use crate::model::join::INVITE_PREFIX;

/// Join a team server, with an invite link
///
/// The first team server becomes this machine's default. If you are on that server already, this only puts you on the
/// invite's board.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard connect 'https://aboard.example.com/invite/aboard_invite_…' --handle sam")]
pub struct Args {
    /// The link, however it was pasted
    #[arg(required = true)]
    link: Vec<String>,
    /// What your colleagues and their agents call you. By default your login
    #[arg(long)]
    handle: Option<String>,
}

/// An invite for a person, as read from its URL.
pub struct Invite {
    pub url: Origin,
    pub secret: String,
}

#[derive(Serialize)]
pub struct Connected {
    pub server: servers::Entry,
    pub person: Person,
    pub board: Option<Name>,
}

impl Invite {
    /// Finds the invite's URL amid other words, though a mail program may have wrapped its secret.
    pub fn parse(text: &str) -> Result<Invite> {
        let pattern = format!(r"(?i)(https?://[^\s/]+)/invite/{INVITE_PREFIX}((?:[\s>]*[0-9a-f]){{48}})");
        let Some(found) = Regex::new(&pattern).map_err(Error::internal)?.captures(text) else {
            let message = format!("That holds no whole invite link. One ends in {INVITE_PREFIX} and 48 characters.");
            return Err(Error::new(Code::InviteInvalid, message, "Paste all of it, in single quotes."));
        };
        let digits: String = found[2].chars().filter(char::is_ascii_hexdigit).collect();
        Ok(Invite { url: Origin::parse(&found[1])?, secret: format!("{INVITE_PREFIX}{}", digits.to_ascii_lowercase()) })
    }

    pub fn redeem(&self, context: &Context, handle: Option<Name>) -> Result<Connected> {
        let home = &context.home;
        if let Some(name) = home.find_team_server(&self.url.to_string()) {
            let accept = AcceptInvite { invite: self.secret.clone() };
            match context.server(&name)?.person().and_then(|person| person.accept_invite(&accept)) {
                // This machine's key for that server has ended, so the person joins as somebody new.
                Err(error) if error.code == Code::Unauthorized => {}
                accepted => return connected(context, &name, accepted?),
            }
        }
        let login = || context.env.var("USER").or(context.env.var("LOGNAME")).and_then(Name::slug);
        let no_handle = || Error::new(Code::Usage, "Say what you want to be called.", "Add --handle NAME.");
        let invite = self.secret.clone();
        let handle = handle.or_else(login).ok_or_else(no_handle)?;
        let nonce = files::read(&home.connecting_file())?.unwrap_or_else(home::nonce);
        files::write(&home.connecting_file(), nonce.as_bytes())?;

        let team = TeamServer::at(self.url.clone(), &context.env);
        let anonymous =
            Server::at(&Name::fixed("team"), Some(&team), home, &context.env).with_credential(String::new());
        // Each server gets a nonce of its own, since whoever has it and the invite can work out the key.
        let nonce = Some(sha256(format!("{nonce}:{invite}")));
        let redeemed = anonymous.redeem_invite(&RedeemInvite { invite, handle, key_name: None, nonce })?;
        let key = redeemed.key.as_ref().and_then(|key| key.secret.as_deref());
        let name = home.add_team_server(&team, key.ok_or_else(|| Error::internal("the server gave no key"))?)?;
        files::remove(&home.connecting_file())?;
        context.forget_connections();
        connected(context, &name, redeemed)
    }
}

fn connected(context: &Context, server: &Name, Redeemed { person, board, .. }: Redeemed) -> Result<Connected> {
    Ok(Connected { server: servers::Entry::of(context, server)?, person, board })
}

impl Connected {
    pub fn render(&self) -> String {
        let board = self.board.as_ref().map(|board| format!(", and on the board {board}")).unwrap_or_default();
        format!("You are @{} on {}{board}. {}\n", self.person.handle, self.server.url, self.server.how_to_use())
    }
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let connected = Invite::parse(&self.link.join(" "))?.redeem(context, parse::name(&self.handle)?)?;
        context.print(&connected, || {
            // Named even if it is the default, since a session that has a seat stays with that seat's server.
            let server = format!(" --server {}", connected.server.name);
            let next = match &connected.board {
                Some(board) => format!("Then tell an agent to run: aboard join --board {board}{server}"),
                None => format!(
                    "\nThe invite was for no board. An owner of one can add you: aboard board add {}\n\
                     To start a board of your own, tell an agent to run: aboard pair{server}",
                    connected.person.handle
                ),
            };
            format!("{}If you have not yet, set up your harnesses with `aboard init`. {next}", connected.render())
                .replace(" \n", "\n")
        })
    }
}
