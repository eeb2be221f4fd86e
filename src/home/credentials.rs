//! The person's key and their agents' tokens, filed under the server that issued them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Home, files};
use crate::api::Result;
use crate::model::Name;

/// The name of the server that runs on this machine.
pub fn local() -> Name {
    Name::fixed("local")
}

/// Names a seat among all that this machine knows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SeatRef {
    pub server: Name,
    pub board: Name,
    pub agent: Name,
}

impl Home {
    pub fn server_folder(&self, server: &Name) -> PathBuf {
        self.config.join("servers").join(&**server)
    }

    pub fn key(&self, server: &Name) -> Result<Option<String>> {
        read_secret(self.server_folder(server).join("key"))
    }

    pub fn save_key(&self, server: &Name, key: &str) -> Result<()> {
        files::write(&self.server_folder(server).join("key"), key.as_bytes())
    }

    fn token_file(&self, seat: &SeatRef) -> PathBuf {
        self.server_folder(&seat.server).join("agents").join(&*seat.board).join(&*seat.agent)
    }

    pub fn token(&self, seat: &SeatRef) -> Result<Option<String>> {
        read_secret(self.token_file(seat))
    }

    pub fn save_token(&self, seat: &SeatRef, token: &str) -> Result<()> {
        files::write(&self.token_file(seat), token.as_bytes())
    }

    pub fn forget_token(&self, seat: &SeatRef) -> Result<()> {
        files::remove(&self.token_file(seat))
    }

    /// Every seat on a server whose token is here.
    pub fn seats_on(&self, server: &Name) -> Vec<SeatRef> {
        let folder = self.server_folder(server).join("agents");
        let mut seats = Vec::new();
        for board in names_in(&folder) {
            for agent in names_in(&folder.join(&*board)) {
                seats.push(SeatRef { server: server.clone(), board: board.clone(), agent });
            }
        }
        seats
    }

    /// The seats of this name, on any board of a server, whose tokens are here.
    pub fn seats_named(&self, server: &Name, agent: &Name) -> Vec<SeatRef> {
        let mut seats: Vec<SeatRef> = names_in(&self.server_folder(server).join("agents"))
            .into_iter()
            .map(|board| SeatRef { server: server.clone(), board, agent: agent.clone() })
            .filter(|seat| self.token_file(seat).exists())
            .collect();
        seats.sort();
        seats
    }
}

/// The entries of a folder that are valid names. A folder that cannot be read has none.
pub fn names_in(folder: &Path) -> Vec<Name> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Name::parse(entry.file_name().to_str()?).ok()).collect()
}

fn read_secret(path: PathBuf) -> Result<Option<String>> {
    Ok(files::read(&path)?.map(|text| text.trim_start_matches('\u{feff}').trim().to_owned()))
}
