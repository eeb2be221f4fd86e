//! Making a [`Client`] from the keys and tokens that this machine keeps for a server.

use super::{Client, Server};
use crate::api::{Code, Error, Result};
use crate::home::credentials::SeatRef;
use crate::home::instance_lock::PUT_BACK_WITHIN;
use crate::home::process::wait_until;

impl Server {
    /// A client with the key of this machine's person.
    pub fn person(&self) -> Result<Client> {
        // The local server writes its person's key as it starts.
        self.url()?;
        let hint = self.origin.as_ref().map_or("aboard down && aboard up".into(), |url| format!("aboard login {url}"));
        let missing =
            || Error::new(Code::Unauthorized, format!("Your key for the {} server is missing.", self.name), hint);
        let mut key = self.home.key(&self.name)?;
        if key.is_none() && self.origin.is_none() {
            // It also puts back a key that was deleted.
            wait_until(PUT_BACK_WITHIN, || !matches!(self.home.key(&self.name), Ok(None)));
            key = self.home.key(&self.name)?;
        }
        Ok(self.with_credential(key.ok_or_else(missing)?))
    }

    /// A client with the token that this machine keeps for an agent.
    pub fn agent(&self, seat: &SeatRef) -> Result<Client> {
        let SeatRef { agent, board, .. } = seat;
        let message = format!("This machine has no token for @{agent} on {board}.");
        let missing = || Error::new(Code::Unauthorized, message, format!("aboard resume {agent} --board {board}"));
        Ok(self.with_credential(self.home.token(seat)?.ok_or_else(missing)?))
    }

    /// As `agent`, but a token whose file has been deleted is first made anew.
    pub fn agent_with_token(&self, seat: &SeatRef) -> Result<Client> {
        if self.home.token(seat)?.is_none()
            && let Err(error) = self.renew_token(seat)
            && error.code.may_retry()
        {
            return Err(error);
        }
        self.agent(seat)
    }

    /// Has the person's key make the agent a new token, and keeps it on this machine.
    pub fn renew_token(&self, seat: &SeatRef) -> Result<()> {
        self.home.save_token(seat, &self.person()?.create_token(&seat.board, &seat.agent)?.token)
    }

    /// Renews the agent's token unless it works. There is none if the agent was made on another machine, and a dead one
    /// if an earlier agent had the same name.
    pub fn ensure_token(&self, seat: &SeatRef) -> Result<()> {
        match self.agent(seat).and_then(|client| client.me()) {
            Ok(_) => Ok(()),
            Err(_) => self.renew_token(seat),
        }
    }

    pub fn with_credential(&self, bearer: String) -> Client {
        Client { server: self.clone(), bearer, epoch: None, borrower: None }
    }
}
