//! Spares the loader work that it would otherwise do each time a hook starts.

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // With the unwinder built in, there is one shared library less to open.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    write_emoji()
}

/// As one text, since the crate's own tables hold some 20,000 pointers to patch.
fn write_emoji() -> std::io::Result<()> {
    let every_tone = |emoji: &'static emojis::Emoji| emoji.skin_tones().map_or(vec![emoji], Iterator::collect);
    let line = |emoji: &emojis::Emoji| {
        let names = emoji.shortcodes().filter(|name| emojis::get_by_shortcode(name) == Some(emoji));
        format!("{emoji} {}\n", names.collect::<Vec<_>>().join(" "))
    };
    let table: String = emojis::iter().flat_map(every_tone).map(line).collect();
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("emoji.txt"), table)
}
