//! Tests against the real harnesses, each in a terminal and talking to a scripted model. They assert on what the
//! model was sent.

pub mod agent;
pub mod harness;
pub mod long_command;
pub mod model;
pub mod process;
pub mod terminal;
pub mod tools;

/// Makes a test of a scene for each of these harnesses, named like `scene::claude`. `every` stands for all that aboard
/// wakes in a terminal.
macro_rules! played_by {
    ($scene:ident: every $(, $more:ident)*) => {
        crate::live::played_by!($scene: claude, codex, omp, opencode, pi, copilot, qwen, kilo $(, $more)*);
    };
    ($scene:ident: $($harness:ident),+) => {
        mod $scene {
            $(
                #[test]
                #[ignore = "needs the real harnesses: run make test"]
                fn $harness() {
                    let machine = crate::machine::Machine::new();
                    super::$scene(&machine, crate::live::harness::Kind::named(stringify!($harness)));
                }
            )+
        }
    };
}
pub(crate) use played_by;

mod acp;
mod conversation;
mod copilot;
mod dispatch;
mod drivers;
mod foreign_hooks;
mod identity;
mod managed;
mod mcp;
mod mid_turn;
mod mishaps;
mod ntfy;
mod omp;
mod opencode;
mod permissions;
mod pi;
mod qwen;
mod ring;
mod sandbox;
mod setup;
mod stalls;
mod swarm;
mod team;
mod tutorial;
mod view;
mod waking;
