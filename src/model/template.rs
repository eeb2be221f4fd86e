//! What a new board starts with.

use super::words;

words! {
    Template { General = "general", WriterReviewer = "writer-reviewer", Coordinator = "coordinator" }
}

pub struct Role {
    pub name: &'static str,
    pub duty: &'static str,
    /// An agent cannot pick a reserved role for itself, unless it is the board's first. Such a role also starts with
    /// the rights that the recommended policy asks for.
    pub reserved: bool,
}

impl Template {
    /// The first role goes to whoever pairs; the last is the one that a join line offers.
    pub fn roles(self) -> &'static [Role] {
        match self {
            Template::General => &[Role { name: "member", duty: "", reserved: false }],
            Template::WriterReviewer => &[
                Role { name: "writer", duty: "Make the change, then ask the reviewer to look at it.", reserved: false },
                Role { name: "reviewer", duty: "Review the writer's changes; do not edit them.", reserved: false },
            ],
            Template::Coordinator => &[
                Role {
                    name: "coordinator",
                    duty: "Split the work, hand out the parts and check them.",
                    reserved: true,
                },
                Role { name: "worker", duty: "Do the part you are given and report the result.", reserved: false },
            ],
        }
    }

    pub fn charter(self) -> &'static str {
        match self {
            Template::General => "",
            Template::WriterReviewer => {
                "The writer names the files and what changed. The reviewer answers with specific findings, or approves. \
                 After three rounds without agreement, ask a person."
            }
            Template::Coordinator => {
                "Workers report to the coordinator, not to all. Say which files you are changing before you start, and \
                 say at once when you are blocked."
            }
        }
    }
}
