//! The integration tests, as one binary so that they link once.

pub mod live;
pub mod machine;

mod setup;
