//! Spares the loader work that it would otherwise do each time a hook starts.

use std::path::PathBuf;
use std::process::{Command, Stdio};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("TARGET").ends_with("-linux-gnu") {
        // With the unwinder built in, there is one shared library less to open.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        if variable("PROFILE") == "release" {
            put_hot_functions_together()?;
        }
    }
    write_emoji()
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

fn output_file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join(name)
}

/// A hook and `say` run about a thirtieth of the program. Scattered, that is in nearly half of its pages, and mapping
/// those takes longer than the work itself. `scripts/list-hot-functions` makes the list. An old one only helps less.
fn put_hot_functions_together() -> std::io::Result<()> {
    let sections = |name| format!("*(.text.{name}* .text.unlikely.{name}*)\n");
    let hot: String = include_str!("hot-functions.txt").lines().map(sections).collect();
    let script = output_file("hot.ld");
    std::fs::write(&script, format!("SECTIONS {{ .text.hot_functions : {{\n{hot}}} }} INSERT BEFORE .text;\n"))?;
    let argument = format!("-T{}", script.display());
    if can_link_with(&argument)? {
        println!("cargo::rustc-link-arg-bin=aboard={argument}");
    }
    Ok(())
}

/// Some linkers, such as mold and gold, cannot insert a section.
fn can_link_with(argument: &str) -> std::io::Result<bool> {
    let source = output_file("probe.rs");
    std::fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(source).args(["--target", &variable("TARGET"), "-o"]).arg(output_file("probe"));
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(std::env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={argument}")).stderr(Stdio::null()).status()?.success())
}

/// As one text, since the crate's own tables hold some 20,000 pointers to patch.
fn write_emoji() -> std::io::Result<()> {
    let every_tone = |emoji: &'static emojis::Emoji| emoji.skin_tones().map_or(vec![emoji], Iterator::collect);
    let line = |emoji: &emojis::Emoji| {
        let names = emoji.shortcodes().filter(|name| emojis::get_by_shortcode(name) == Some(emoji));
        format!("{emoji} {}\n", names.collect::<Vec<_>>().join(" "))
    };
    let table: String = emojis::iter().flat_map(every_tone).map(line).collect();
    std::fs::write(output_file("emoji.txt"), table)
}
