//! The release archive, and install.sh.

use std::fs;

use super::{
    VERSION, archive_name, assert_pairs_delivers_and_serves_the_view, built, dist, programs, succeed, use_installed,
};
use crate::machine::{Machine, Run};
use crate::repository::root;

#[test]
fn install_sh_takes_only_a_sound_archive_and_uninstall_names_all_that_it_put_there() {
    let machine = Machine::named("aboard it's ");
    let release = dist(&machine, &built());
    let install = || machine.program("sh").arg(release.join("install.sh")).run();
    let sums = fs::read_to_string(release.join("SHA256SUMS")).unwrap();
    let another = format!("{}{}", "0".repeat(64), &sums[64..]);
    for unsound in [another, sums.replace(&archive_name(), "aboard-other.tar.gz"), String::new()] {
        fs::write(release.join("SHA256SUMS"), unsound).unwrap();
        let refused = install();
        assert!(refused.code == Some(1) && refused.stderr.contains("does not match its checksum"), "{refused:#?}");
        assert_eq!(programs(&machine), [""; 0]);
    }

    fs::write(release.join("SHA256SUMS"), format!("\u{feff}{}", sums.replace('\n', " \r\n"))).unwrap();
    let installed = install();
    assert!(installed.stdout.contains(&format!("Installed aboard {VERSION}")), "{installed:#?}");
    assert!(installed.stdout.contains("/.local/bin comes first on PATH"), "{installed:#?}");
    use_installed(&machine);
    assert_pairs_delivers_and_serves_the_view(&machine);
    assert_eq!(install().code, Some(0), "it goes over a program that is running");

    let share = machine.home.join(".local/share");
    let page = fs::read_to_string(share.join("man/man1/aboard-task-new.1")).unwrap();
    assert!(page.contains(".TH aboard-task-new 1") && page.contains(r"\-\-accept"), "{page}");
    let complete = r#". "$1"; COMP_WORDS=(aboard han); COMP_CWORD=1; _aboard aboard han aboard; echo "$COMPREPLY""#;
    let script = share.join("bash-completion/completions/aboard");
    assert_eq!(machine.program("bash").args(["-c", complete, "bash"]).arg(script).run().stdout, "handoff\n");

    let removal = machine.ok(&["uninstall"])["remove_program"].take();
    succeed(machine.program("sh").args(["-c", removal.as_str().unwrap()]));
    assert_eq!(machine.program("find").arg(&machine.home).args(["-type", "f"]).run().stdout, "");
}

#[test]
fn cargo_binstall_is_told_the_archives_name() {
    let manifest: toml_edit::DocumentMut = fs::read_to_string(root().join("Cargo.toml")).unwrap().parse().unwrap();
    let binstall = &manifest["package"]["metadata"]["binstall"];
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    let url = binstall["overrides"][format!("{}-{system}", std::env::consts::ARCH)]["pkg-url"].as_str().unwrap();
    assert_eq!(url, format!("{{ repo }}/releases/download/v{{ version }}/{}", archive_name()));
}
