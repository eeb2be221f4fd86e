use super::actor::Actor;
use super::dispatch::Destination;
use super::{Command, Context, Outcome, devices, parse};
use crate::api::{AllowanceChange, Devices, NewRule, Result};
use crate::model::Name;

/// Have the board hand ready tasks to a device, by a fixed rule
///
/// A rule takes the oldest task that is ready, assigned to nobody, and written or approved by you or by an agent of
/// yours with the grant dispatch. Whatever anybody else then writes on it voids that. Each approval is good for one start.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard auto on --device laptop --harness codex --project pay --allowance 5/day
  aboard auto off")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct Limits {
    /// How many starts agents and rules together get on the device in 24 hours [at first: 10/day]
    #[arg(long, value_name = "N/day", value_parser = per_day)]
    allowance: Option<u32>,
    /// What those may cost in 24 hours, as far as the harness reports it. 0 lifts the limit
    #[arg(long, value_name = "DOLLARS", value_parser = microdollars)]
    cost: Option<u32>,
    /// How many may be live at once for one task, and for one coordinator or rule [at first: 1]
    #[arg(long, value_name = "N")]
    children: Option<u32>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set this board's rule for a device
    #[command(
        after_help = "Examples:\n  aboard auto on --device laptop --harness codex --project pay --allowance 5/day"
    )]
    On {
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        limits: Limits,
    },
    /// End your rules, on every board unless --board names one. What is running runs on
    #[command(after_help = "Examples:\n  aboard auto off\n  aboard auto off --device laptop --board release")]
    Off {
        /// Only this device's
        #[arg(long, value_name = "NAME")]
        device: Option<String>,
    },
    /// Change what agents and rules may ask of a device
    #[command(after_help = "Examples:\n  aboard auto limit --device laptop --allowance 20/day --cost 15 --children 3")]
    Limit {
        #[arg(long, value_name = "NAME")]
        device: String,
        #[command(flatten)]
        limits: Limits,
    },
}

fn without_per_day(text: &str) -> String {
    let text: String = text.to_ascii_lowercase().split_whitespace().collect();
    text.strip_suffix("/day").or(text.strip_suffix("/d")).unwrap_or(&text).to_owned()
}

fn per_day(text: &str) -> Result<u32, &'static str> {
    without_per_day(text).parse().map_err(|_| "expected a number of starts a day, such as 5/day")
}

fn microdollars(text: &str) -> Result<u32, &'static str> {
    let dollars =
        without_per_day(text).trim_start_matches('$').parse().ok().filter(|it: &f64| (0.0..=4000.0).contains(it));
    dollars.map(|dollars| (dollars * 1e6).ceil() as u32).ok_or("expected US dollars up to 4000, such as 2.50")
}

impl Limits {
    fn change(&self) -> AllowanceChange {
        AllowanceChange { starts: self.allowance, cost_micros: self.cost, children: self.children }
    }
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        context.revive_daemon();
        let changed = match &self.action {
            Action::On { destination, limits } => {
                let Actor { client, board, .. } = context.person_on_board()?;
                let (device, harness, project) = destination.read(context)?;
                client.set_rule(
                    &board,
                    &device,
                    &NewRule { harness, project, worktree: destination.worktree, allowance: limits.change() },
                )?
            }
            Action::Limit { device, limits } => {
                context.person()?.change_device(&Name::parse(device)?, &limits.change())?
            }
            Action::Off { device } => return turn_off(context, parse::name(device)?),
        };
        context.print(&changed, || devices::render(context, &changed.device))
    }
}

fn turn_off(context: &Context, only: Option<Name>) -> Result<Outcome> {
    let person = context.person()?;
    let board = context.named_board()?;
    let mut ended = String::new();
    // These two requests change nothing. They refuse a mistyped name, which must not pass for a rule that is off.
    if let Some(device) = &only {
        person.change_device(device, &AllowanceChange::default())?;
    }
    if let Some(board) = &board {
        person.board(board)?;
    }
    for device in person.devices()?.devices.into_iter().filter(|it| only.as_ref().is_none_or(|only| *only == it.name)) {
        for rule in device.rules.iter().filter(|rule| board.as_ref().is_none_or(|only| *only == rule.board)) {
            person.end_rule(&rule.board, &device.name)?;
            ended += &format!("{} takes no more tasks from {}.\n", device.name, rule.board);
        }
    }
    let left: Devices = person.devices()?;
    context.print(&left, || if ended.is_empty() { "No such rule was on.".to_owned() } else { ended })
}
