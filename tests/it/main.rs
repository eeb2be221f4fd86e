//! The integration tests, as one binary so that they link once.

pub mod authority;
pub mod board;
pub mod code;
pub mod delivery;
mod demo;
pub mod devices;
pub mod live;
pub mod machine;
mod manual;
pub mod network;
pub mod postgres;
mod promises;
mod real_forges;
mod real_models;
mod release;
mod repository;
mod setup;
mod soak;
pub mod starting;
pub mod storage;
mod swarm_file;
pub mod team;
pub mod work;
