//! The integration tests, as one binary so that they link once.

mod delivery;
pub mod live;
pub mod machine;

mod setup;
mod soak;
