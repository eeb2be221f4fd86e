//! The offer to put aboard's folder on `PATH`, which `make install` and install.sh end with.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::live::terminal::Terminal;
use crate::machine::{Machine, Run};
use crate::repository::root;

/// A machine whose aboard is in a folder that is not on `PATH`, and that needs quoting.
fn off_path() -> (Machine, PathBuf) {
    let machine = Machine::on_sqlite();
    let folder = machine.home.join("it's $HOME/bin");
    fs::create_dir_all(&folder).unwrap();
    fs::rename(machine.bin.join("aboard"), folder.join("aboard")).unwrap();
    (machine, folder)
}

#[test]
#[ignore = "needs tmux: run make test"]
fn the_line_is_added_only_after_a_yes_and_only_once_and_a_new_shell_finds_aboard() {
    let (machine, folder) = off_path();
    machine.set("SHELL", "/bin/sh");
    let own = "alias l=ls # with no line end";
    let profile = machine.write(".profile", own);
    let script = root().join("scripts/offer-path");
    let thrice = r#"for _ in 1 2 3; do "$0" "$1" </dev/null; echo; done; cat"#;
    let terminal = Terminal::open(&machine, &["sh", "-c", thrice, script.to_str().unwrap(), folder.to_str().unwrap()]);
    terminal.wait_for("[y/N]");
    terminal.press("Enter");
    terminal.wait_for("To do that yourself");
    assert_eq!(fs::read_to_string(&profile).unwrap(), own);

    terminal.press("Y");
    terminal.press("Enter");
    terminal.wait_for("already does that");
    assert_eq!(fs::read_to_string(&profile).unwrap().matches("export PATH").count(), 1);
    let found = machine.program("sh").args(["-c", ". ~/.profile; command -v aboard"]).run();
    assert_eq!(found.stdout.trim_end(), folder.join("aboard").to_str().unwrap());
}

#[test]
fn with_no_terminal_each_shells_profile_is_named_and_none_is_written() {
    let (machine, folder) = off_path();
    let offer = || machine.program(root().join("scripts/offer-path")).arg(&folder).run().stdout;
    for (shell, system, expected) in [
        ("/bin/zsh", "Darwin", "/.zshrc:\n  export PATH="),
        ("/bin/bash", "Linux", "/.bashrc:\n  export PATH="),
        ("/bin/bash", "Darwin", "/.profile:\n  export PATH="),
        ("/opt/fish", "Linux", "/fish/config.fish:\n  fish_add_path"),
        ("/bin/tcsh", "Linux", "your shell's profile"),
    ] {
        machine.set("SHELL", shell);
        machine.install_script("uname", &format!("echo {system}"));
        let said = offer();
        assert!(said.contains("will not find aboard") && said.contains(expected), "{shell}: {said}");
    }
    assert_eq!(fs::read_dir(&machine.home).unwrap().count(), 1);

    machine.install_script("aboard", "echo another program");
    assert!(offer().contains("and not this aboard"));
    fs::remove_file(machine.bin.join("aboard")).unwrap();
    symlink(folder.join("aboard"), machine.bin.join("aboard")).unwrap();
    assert_eq!(offer(), "");
}
