use serde::Serialize;

use super::connect::{Connected, Invite};
use super::seat::{self, TakenSeat};
use super::{Access, Command, Context, Outcome, changes, init, parse};
use crate::api::{Code, Error, NewAgent, Result};
use crate::harness::setup::Site;
use crate::install::{self, Change, Plan};

/// Join a team server from inside an agent's session, with an invite link
///
/// It does what `connect` and `init --allow-commands` do, and seats this session on the invite's board. So it adds a rule
/// that lets agents run aboard without asking you. Where that rule is there already, nobody was asked about this
/// command either: then it installs nothing, and refuses a server that you have not added.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard setup 'https://aboard.example.com/invite/aboard_invite_…' --handle sam")]
pub struct Args {
    /// The link, however it was pasted
    #[arg(required = true)]
    link: Vec<String>,
    /// What your colleagues and their agents call you. By default your login
    #[arg(long)]
    handle: Option<String>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    connected: Connected,
    changes: Vec<Change>,
    notes: Vec<String>,
    /// Null when there is no session, or the invite names no board.
    seat: Option<TakenSeat>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        context.check_not_sandboxed()?;
        let invite = Invite::parse(&self.link.join(" "))?;
        let handle = parse::name(&self.handle)?;
        let plan = if was_approved(context)? {
            // The plan is made before the invite is spent, since it fails on a settings file that cannot be changed.
            init::plan_for_an_invite(context)?
        } else if context.home.find_team_server(&invite.url.to_string()).is_some() {
            Plan::new(&context.home)?
        } else {
            let Invite { url, secret } = invite;
            let handle = handle.map(|handle| format!(" --handle {handle}")).unwrap_or_default();
            let message = format!("Only your user can add the server {url}, and nobody was asked about this command.");
            let hint = format!("Have them run this in a terminal: aboard connect '{url}/invite/{secret}'{handle}");
            return Err(Error::new(Code::ServerNotTrusted, message, hint));
        };
        let connected = invite.redeem(context, handle)?;
        let changes = plan.changes();
        if !changes.is_empty() {
            plan.apply(&context.home)?;
            super::device::follow_profiles(&context.home)?;
        }
        context.choose_server(connected.server.name.clone());
        let seat = match connected.board.as_ref().filter(|_| context.session.is_some()) {
            Some(board) => Some(match seat::already_held(context, board)? {
                Some(taken) => taken,
                None => seat::take_new(context, board, NewAgent::default())?,
            }),
            None => None,
        };
        let report = Report { connected, changes, notes: plan.notes.clone(), seat };
        context.print(&report, || {
            let mut text = report.connected.render();
            if !report.changes.is_empty() {
                text += &changes::render(&report.changes, &plan.kept, &context.env);
                text += "Tell your user: agents in Claude Code and Codex may now run `aboard` without asking. \
                         `aboard uninstall` undoes all of this.\n";
            }
            text += &report.seat.as_ref().map(|seat| seat.render(context)).unwrap_or_default();
            text + &changes::bullets("Next", &report.notes)
        })
    }
}

/// Whether a person ran this command, or had to approve it.
fn was_approved(context: &Context) -> Result<bool> {
    let Some(session) = &context.session else { return Ok(true) };
    let env = &context.env;
    let seated = context.seated()?;
    let aboard = install::locate(env, &context.home)?;
    // The rule may be that of the folder where the session was opened, which the agent may since have left.
    let folders = seated.project.iter().map(|project| &**project).chain(env.cwd.ancestors());
    let sites = folders.map(|folder| Site { env, project: Some(folder), aboard: &aboard, version: None });
    let lacks_rule = sites.map(|site| install::lacks_rule(session.harness, &site)).collect::<Vec<_>>();
    // A harness that takes no rule asks nobody, so there only the first set-up is let through.
    let is_everywhere = |answer| lacks_rule.iter().all(|it| *it == answer);
    Ok(is_everywhere(Some(true)) || (is_everywhere(None) && !seated.hooked))
}
