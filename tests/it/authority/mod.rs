//! Nobody gets more than they were given, and what ends takes with it all that hangs on it.
//!
//! `team::access` tries every route as every kind of caller.

mod approvals;
mod brake;
mod endings;
mod keys;
mod sessions;
mod task_retraction;
