//! The integration tests, as one binary so that they link once.

pub mod board;
mod delivery;
pub mod live;
pub mod machine;
mod real_models;
mod repository;

mod setup;
mod soak;
pub mod team;
