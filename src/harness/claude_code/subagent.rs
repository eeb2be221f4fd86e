//! A subagent's commands have the same environment as the main conversation's, so its id is written into them.

use regex_lite::Regex;

use crate::model::name::is_name_char;

/// The command with the subagent's id added, or None if it does not run aboard.
pub fn with_id(command: &str, agent_id: &str) -> Option<String> {
    let runs_aboard = Regex::new(r#"(^|[\s;&|(`'"/])aboard['"]?\s+['"$a-z-]"#).expect("the pattern is valid");
    if !runs_aboard.is_match(command) {
        return None;
    }
    let id: String = agent_id.chars().filter(|c| is_name_char(*c)).collect();
    let id = if id.starts_with(char::is_alphanumeric) { id } else { format!("id{id}") };
    Some(match command.trim_start().strip_prefix("aboard ") {
        // A flag leaves the allow rule matching, where an assignment in front would cost a permission prompt.
        Some(rest) if is_one_command(rest) => format!("aboard --subagent {id} {rest}"),
        _ => format!("export ABOARD_SUBAGENT={id}; {command}"),
    })
}

/// Whether a shell would run this text as a single command. In doubt, it is not.
fn is_one_command(text: &str) -> bool {
    let mut open_quote = None;
    for c in text.trim_end().chars() {
        match (open_quote, c) {
            (None, '\'' | '"') => open_quote = Some(c),
            (Some(quote), _) if quote == c => open_quote = None,
            (Some('\''), _) => {}
            (_, '`' | '$' | '\\') | (None, ';' | '&' | '|' | '(' | '\n') => return false,
            _ => {}
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_of_aboard_in_a_command_gets_the_id() {
        assert_eq!(with_id("aboard say 'a; b $c'", "a1").unwrap(), "aboard --subagent a1 say 'a; b $c'");
        for compound in ["aboard read; aboard say x", "aboard read \"$(aboard inbox)\"", "cd x && /bin/aboard inbox"] {
            assert_eq!(with_id(compound, "a1").unwrap(), format!("export ABOARD_SUBAGENT=a1; {compound}"));
        }
        for other in ["ls", "cd ~/src/aboard && cargo test", "cat aboard.yaml"] {
            assert_eq!(with_id(other, "a1"), None);
        }
    }
}
