//! The integration tests, as one binary so that they link once.

pub mod board;
mod delivery;
pub mod devices;
pub mod live;
pub mod machine;
pub mod postgres;
mod real_models;
mod repository;

mod setup;
mod soak;
pub mod storage;
mod swarm_file;
pub mod team;
mod work;
