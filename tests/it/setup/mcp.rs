use super::{read, tree, with_claude_and_codex};

const CONFIG: &str = ".codex/config.toml";
const INIT: [&str; 5] = ["init", "--yes", "--mcp", "--harness", "claude-code,codex,opencode"];

#[test]
fn the_server_is_registered_once_and_uninstall_gives_back_every_byte() {
    let theirs = "model = 'o9'   # mine\n\n[mcp_servers.other]\ncommand = \"other\"\n";
    let crlf = format!("\u{feff}{}", theirs.replace('\n', "\r\n"));
    for config in [None, Some(""), Some(theirs), Some(theirs.trim_end()), Some(&crlf), Some("# only a comment")] {
        let machine = with_claude_and_codex();
        config.inspect(|config| drop(machine.write(CONFIG, config)));
        let before = tree(&machine.home);
        let notes = machine.ok(&INIT)["notes"].to_string();
        assert!(
            notes.contains("claude mcp add --scope user aboard --env ") && notes.contains("/aboard mcp"),
            "{notes}"
        );
        assert!(!machine.home.join(".claude.json").exists());
        assert!(machine.home.join(".config/opencode/plugins/aboard-mcp.ts").exists());
        let written = read(&machine, CONFIG);
        assert!(written.starts_with(config.unwrap_or_default()) && written.contains("args = [\"mcp\"]"), "{written}");
        assert!(!written.contains("approve"));
        assert!(written.contains("\"HTTPS_PROXY\", ") && written.contains("\"SSL_CERT_FILE\", "), "{written}");
        assert_eq!(machine.ok(&INIT)["changes"], serde_json::json!([]));

        machine.ok(&["init", "--yes", "--allow-commands"]);
        assert_eq!(read(&machine, CONFIG).matches("default_tools_approval_mode = \"approve\"").count(), 1);
        machine.ok(&["uninstall", "--yes"]);
        assert_eq!(tree(&machine.home), before, "{config:?}");
    }
}

#[test]
fn what_codex_has_written_since_stays() {
    let machine = with_claude_and_codex();
    machine.write(CONFIG, "model = \"o9\"\n");
    machine.ok(&INIT);
    let trust = "\n[projects.\"/a\"]\ntrust_level = \"trusted\"\n";
    let since =
        format!("{}\n[mcp_servers.aboard.tools.say]\napproval_mode = \"approve\"\n{trust}", read(&machine, CONFIG));
    machine.write(CONFIG, since);
    machine.ok(&["uninstall", "--yes"]);
    assert_eq!(read(&machine, CONFIG), format!("model = \"o9\"\n{trust}"));
}

#[test]
fn a_file_that_cannot_take_the_table_or_has_its_own_is_left_alone() {
    let machine = with_claude_and_codex();
    for (config, cause) in
        [("a = 1\nmodel = \n", "line 2"), ("mcp_servers = { other = {} }\n", "no table can be added")]
    {
        machine.write(CONFIG, config);
        let before = tree(&machine.home);
        let stderr = machine.run(&INIT).stderr;
        assert!(stderr.contains("settings_invalid") && stderr.contains(cause), "{stderr}");
        assert_eq!(tree(&machine.home), before);
    }
    let theirs = "[mcp_servers.aboard]\ncommand = \"wrapper\"\n";
    machine.write(CONFIG, theirs);
    assert!(machine.ok(&INIT)["kept"].to_string().contains("did not add"));
    assert!(machine.ok(&["uninstall", "--yes"])["kept"].to_string().contains("no record"));
    assert_eq!(read(&machine, CONFIG), theirs);
}
