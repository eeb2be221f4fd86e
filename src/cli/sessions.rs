use super::output::{BOLD, DIM, ago, heading_row, table};
use super::{Access, Command, Context, Outcome, parse};
use crate::api::{NewSession, OneSession, Result, Session, SessionChange, SessionFilter, Sessions};
use crate::model::Name;
use crate::model::session::SessionRef;
use crate::model::task::listed;

/// List the harnesses' own sessions on your devices, by project
///
/// A state comes from the harness, never from a file's age. It is `stale` when its device has stopped reporting. You
/// also see colleagues' sessions that are assigned to tasks on your boards. An agent needs the grant sessions for this.
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  aboard sessions\n  aboard sessions --device laptop --harness codex"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only this device's
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Only this harness's
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// Only this project's or folder's
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Also those that their device no longer lists
    #[arg(long)]
    all: bool,
    /// Start after this session
    #[arg(long, value_name = "ID")]
    after: Option<SessionRef>,
    /// How many of the most recently active, up to 1000 [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add one by hand, with no device, so that it can be assigned to a task
    #[command(after_help = "Examples:\n  aboard sessions add --harness codex --project pay --host build-box 019a2b1f")]
    Add {
        /// The harness's own id for it
        #[arg(value_name = "NATIVE_ID")]
        native_id: String,
        #[arg(long, value_name = "NAME")]
        harness: String,
        #[arg(long, value_name = "NAME")]
        project: String,
        /// Where it runs
        #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
        host: String,
    },
    /// Group a session under a project of your naming, in place of its git remote or folder. '' undoes that
    #[command(after_help = "Examples:\n  aboard sessions project S-3 payments")]
    Project { id: SessionRef, name: String },
}

impl Command for Args {
    fn access(&self) -> Access {
        if self.action.is_none() { Access::Anyone } else { Access::Person }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let client = context.device_client()?;
        // One that was added by hand may be of any harness.
        let OneSession { session } = match &self.action {
            Some(Action::Add { native_id, harness: name, project, host }) => {
                let native_id = native_id.clone();
                let host = host.clone();
                let project = project.clone();
                client.add_session(&NewSession { harness: parse::harness_name(name)?, native_id, host, project })?
            }
            Some(Action::Project { id, name }) => {
                client.change_session(*id, &SessionChange { project: name.clone() })?
            }
            None => {
                let found = client.sessions(&SessionFilter {
                    device: parse::name(&self.device)?,
                    harness: self.harness.as_deref().map(parse::harness_name).transpose()?,
                    project: self.project.as_deref().map(|project| parse::project(context, project)),
                    all: self.all.then_some(true),
                    after: self.after,
                    limit: self.limit,
                })?;
                return context.print_list(&found, || list(context, &found));
            }
        };
        let text = grouped(context, std::slice::from_ref(&session));
        context.print(&OneSession { session }, || text)
    }
}

fn state(session: &Session) -> String {
    let said = session.state_source.map(|source| format!(" ({source}, {})", ago(session.state_at))).unwrap_or_default();
    match session.last_report_at.filter(|_| !session.fresh) {
        _ if session.gone => "gone".to_owned(),
        Some(at) => format!("stale: {} as of {}", session.state, ago(at)),
        None => format!("{}{said}", session.state),
    }
}

fn grouped(context: &Context, sessions: &[Session]) -> String {
    let mut projects: Vec<&str> = Vec::new();
    for session in sessions {
        if !projects.contains(&session.project.as_str()) {
            projects.push(&session.project);
        }
    }
    let row = |it: &Session| {
        let place = it.device.as_ref().map_or_else(|| context.sanitize_line(&it.host), Name::to_string);
        let tasks = listed(&it.tasks.iter().map(|task| task.task).collect::<Vec<_>>());
        let agent = it.agent.as_ref().map(|agent| format!("@{agent}")).unwrap_or_default();
        let branch = context.sanitize_line(it.branch.as_deref().unwrap_or_default());
        vec![
            it.id.to_string(),
            it.harness.to_string(),
            format!("{}@{place}", it.person),
            state(it),
            ago(it.active_at),
            branch,
            agent,
            tasks,
        ]
    };
    let group = |project: &str| {
        let mut rows = vec![heading_row(&["ID", "HARNESS", "WHERE", "STATE", "ACTIVE", "BRANCH", "AGENT", "TASKS"])];
        rows.extend(sessions.iter().filter(|it| it.project == project).map(row));
        format!("{BOLD}{}{BOLD:#}\n{}", context.sanitize_line(project), table(&rows))
    };
    projects.into_iter().map(group).collect::<Vec<_>>().join("\n")
}

fn list(context: &Context, Sessions { sessions, more }: &Sessions) -> String {
    match sessions.last() {
        None => "No sessions. A machine lists its own once a person has run there: aboard device enroll".to_owned(),
        Some(last) if *more => format!("{}{DIM}For more, add --after {}{DIM:#}", grouped(context, sessions), last.id),
        Some(_) => grouped(context, sessions),
    }
}
