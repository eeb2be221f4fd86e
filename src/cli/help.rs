//! The first page of help, which lists the commands in groups.

use clap::CommandFactory;

use super::Cli;
use super::output::BOLD;

pub const WIDTH: usize = 110;

/// Each heading and its commands, the daily ones first.
const GROUPS: &[(&str, &str)] = &[
    ("Every day", "start attention answer approve deny log agents task say read attach stop open"),
    ("Messages", "inbox ask search watch react retract dismiss"),
    ("Boards and seats", "pair join invite resume leave board boards delivery audit"),
    ("Sharing out work", "swarm handoff lock unlock locks grant forge"),
    ("Other machines", "device devices sessions history dispatch auto"),
    ("Team servers", "connect setup login logout servers people keys serve storage"),
    ("This machine", "init notify status doctor up down daemon upgrade uninstall"),
    ("For programs and shells", "mcp skill completions man version"),
];

/// The whole parser. clap has one heading for all subcommands, so each group is rendered as a list of its own.
pub fn parser() -> clap::Command {
    let parser = Cli::command();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        let commands = names.split(' ').filter_map(|name| parser.find_subcommand(name));
        let summaries = commands.enumerate().map(|(order, command)| {
            let about = command.get_about().cloned().unwrap_or_default();
            clap::Command::new(command.get_name().to_owned()).about(about).display_order(order)
        });
        let list = clap::Command::new("aboard").subcommands(summaries).disable_help_subcommand(true);
        let list = list.max_term_width(WIDTH).help_template("{subcommands}").render_help();
        groups += &format!("{}\n  {}\n\n", heading_line(heading), list.ansi().to_string().trim());
    }
    let options = heading_line("For every command");
    parser.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}\n{{options}}{{after-help}}"
    ))
}

fn heading_line(heading: &str) -> String {
    let style = BOLD.underline();
    format!("{style}{heading}:{style:#}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let parser = Cli::command();
        let mut commands: Vec<&str> = parser.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }
}
