use super::output::{BOLD, GOOD, WARN, ago, count, dollars};
use super::{Access, Command, Context, Outcome};
use crate::api::{Allowance, AllowedProject, Device, DeviceSettings, Result, RuleRefusal};
use crate::model::Time;

/// List your devices, how lately each has reported, and what it lets be started
///
/// An agent needs the grant sessions or dispatch for this.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard devices")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let found = context.device_client()?.devices()?;
        context.print(&found, || match &found.devices[..] {
            [] => "No device is enrolled. On each machine, a person runs: aboard device enroll --root DIR".to_owned(),
            all => all.iter().map(|device| render(context, device)).collect::<Vec<_>>().join("\n"),
        })
    }
}

pub fn freshness(is_fresh: bool, last_report_at: Option<Time>) -> String {
    let heard = last_report_at.map_or("never reported".to_owned(), |at| format!("reported {}", ago(at)));
    if is_fresh { format!("{GOOD}fresh{GOOD:#}, {heard}") } else { format!("{WARN}stale{WARN:#}, {heard}") }
}

pub fn permits(context: &Context, offer: &DeviceSettings) -> String {
    let line = |AllowedProject { project, harness, remote_approvals, any_session, worktrees }: &AllowedProject| {
        let options =
            [(remote_approvals, ", remote approvals"), (any_session, ", any session"), (worktrees, ", worktrees")];
        let options: String = options.iter().filter(|(is_on, _)| **is_on).map(|(_, text)| *text).collect();
        format!("  starts {harness} in {}{options}\n", context.sanitize_line(project))
    };
    if offer.projects.is_empty() { "  starts nothing\n".to_owned() } else { offer.projects.iter().map(line).collect() }
}

pub fn render(context: &Context, device: &Device) -> String {
    let Allowance { starts, cost_micros, children } = device.allowance;
    let spent = device.spent;
    let cost = cost_micros.map(|limit| format!(" and {} of {}", dollars(spent.cost_micros), dollars(limit.into())));
    let rules = device.rules.iter().map(|rule| {
        let refusal = rule.refusal.as_ref().map(|RuleRefusal { task, since, error }| {
            let why = context.sanitize_line(&error.message);
            format!("    {WARN}passed {task} over {}{WARN:#}: {why}\n", ago(*since))
        });
        format!(
            "  takes approved tasks of {} to {} in {}{}\n{}",
            rule.board,
            rule.harness,
            if rule.worktree { "worktrees of " } else { "" },
            context.sanitize_line(&rule.project),
            refusal.unwrap_or_default()
        )
    });
    format!(
        "{BOLD}{}{BOLD:#} · {}{}\n{}{}  agents and rules have used {} of {}{} in 24 hours, with at most {children} live at a time\n",
        device.name,
        freshness(device.fresh, device.last_report_at),
        if device.offer.history { " · history on" } else { "" },
        permits(context, &device.offer),
        rules.collect::<String>(),
        spent.starts,
        count(starts as usize, "start"),
        cost.unwrap_or_default(),
    )
}
