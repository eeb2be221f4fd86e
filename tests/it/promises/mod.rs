//! What a release promises: programs written against it keep working, and what it stored opens whole.

pub mod formats;
mod interface;
mod kept;
mod tour;
mod versions;
