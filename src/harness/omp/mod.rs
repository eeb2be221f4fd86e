//! Omp, through a script that it loads.

mod archive;
mod headless;
mod launch;
mod setup;

use super::archive::Archive;
use super::hook::{Output, Run};
use super::identity::Sighting;
use super::{Harness, bridge};
use crate::api::Result;
use crate::home::Env;

pub struct Omp;

impl Harness for Omp {
    fn name(&self) -> &'static str {
        "omp"
    }

    fn seat_name(&self) -> &'static str {
        "omp"
    }

    fn sighting(&self, env: &Env) -> Option<Sighting> {
        Sighting::marked(env, self.name()).or_else(|| Sighting::bare(env, "OMPCODE"))
    }

    fn archive(&self) -> Option<&'static dyn Archive> {
        Some(&Omp)
    }

    fn hook(&self, run: &Run) -> Result<Output> {
        bridge::hook(self.name(), run)
    }
}
