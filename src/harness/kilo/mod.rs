//! Kilo, which is built on OpenCode and takes the same plugin.

use super::opencode::OpenCode;

pub const KILO: OpenCode = OpenCode { name: "kilo", title: "Kilo", variable: "KILO", project_folder: ".kilo" };
