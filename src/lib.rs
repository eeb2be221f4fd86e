//! aboard.
