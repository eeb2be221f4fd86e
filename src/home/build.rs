//! Telling which of two aboard programs is the newer, so that the older one's processes make way.

use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use super::{Env, VERSION};

/// Orders two binaries: by version, and within a version by the age of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    version: Vec<u32>,
    modified: i64,
}

impl Build {
    pub fn of(env: &Env) -> Build {
        Build {
            version: VERSION.split(['.', '-']).map_while(|number| number.parse().ok()).collect(),
            modified: std::fs::metadata(&env.exe).map_or(0, |meta| meta.mtime()),
        }
    }
}
