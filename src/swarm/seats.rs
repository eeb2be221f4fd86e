//! The board and its agents, brought into line with the file.

use super::Swarm;
use super::file::{AgentSpec, SwarmFile};
use crate::api::{Agent, Board, BoardChange, Code, Error, NewAgent, NewBoard, Result};
use crate::model::Name;
use crate::model::template::Template;

impl Swarm<'_> {
    /// The board, its agents and its roles as they are. Fails unless all of the file fits them.
    pub(super) fn check_board(&self, file: &SwarmFile) -> Result<(Option<Board>, Vec<Agent>, Vec<Name>)> {
        let person = self.server.person()?;
        let board = person.boards()?.boards.into_iter().find(|board| board.name == self.board);
        let agents = if board.is_some() { self.agents_on_board()? } else { Vec::new() };
        let me = person.me()?.handle;
        let roles = self.roles(file, board.as_ref())?;
        for spec in &file.agents {
            self.check_fit(file, spec, agents.iter().find(|agent| agent.name == spec.name), &roles, &me)?;
        }
        Ok((board, agents, roles))
    }

    /// Makes the board and its agents, or updates them. Changes nothing unless all of the file fits what is there.
    /// Returns an agent for each entry of the file, in its order.
    pub(super) fn set_up_board(&self, file: &SwarmFile) -> Result<(Board, Vec<Agent>)> {
        let person = self.server.person()?;
        let (existing_board, existing_agents, roles) = self.check_board(file)?;
        let existing = |spec: &AgentSpec| existing_agents.iter().find(|agent| agent.name == spec.name);

        let mut board = match existing_board {
            Some(board) => board,
            None => {
                let new = NewBoard { template: file.template, ..NewBoard::called(self.board.clone()) };
                person.create_board(&new)?.board
            }
        };
        let change = BoardChange {
            title: file.title.clone().filter(|title| *title != board.title),
            charter: file.charter.clone().filter(|charter| *charter != board.charter),
            policy: file.policy.filter(|policy| *policy != board.policy),
            ..BoardChange::default()
        };
        if change != BoardChange::default() {
            board = person.change_board(&self.board, &change)?.board;
        }

        // As in `pair`, the board's first role goes to the first agent that names none, unless somebody has it.
        let is_taken = |role: &Name| {
            existing_agents.iter().any(|agent| agent.role == *role)
                || file.agents.iter().any(|spec| spec.role.as_ref() == Some(role))
        };
        let mut free_role = roles.first().filter(|first| !is_taken(first)).cloned();
        let mut agents = Vec::new();
        for spec in &file.agents {
            if let Some(agent) = existing(spec) {
                agents.push(agent.clone());
                continue;
            }
            let new = NewAgent {
                name: Some(spec.name.clone()),
                // An agent that is started for a task is there to do it, so it gets the ordinary role.
                role: spec.role.clone().or_else(|| free_role.take().filter(|_| spec.task.is_none())),
                harness: Some(Name::fixed(spec.harness.name())),
                ..NewAgent::default()
            };
            let joined = person.create_agent(&self.board, &new).map_err(|error| match error.code {
                Code::NameTaken => {
                    file.error_at(spec, error.code, "that name is reserved or a person's", "Choose another.")
                }
                _ => error,
            })?;
            self.home.save_token(&self.seat(&spec.name), &joined.token)?;
            agents.push(joined.agent);
        }
        Ok((board, agents))
    }

    /// The roles that the board has, or will have once it is made.
    fn roles(&self, file: &SwarmFile, board: Option<&Board>) -> Result<Vec<Name>> {
        let roles_of =
            |template: Template| template.roles().iter().map(|role| Name::fixed(role.name)).collect::<Vec<_>>();
        let Some(board) = board else { return Ok(roles_of(file.template.unwrap_or(Template::General))) };
        let name = &board.name;
        let roles: Vec<Name> = board.roles.iter().map(|role| role.name.clone()).collect();
        if board.archived {
            let hint = format!("aboard board restore --board {name}");
            return Err(Error::new(Code::BoardArchived, format!("{name} is archived."), hint));
        }
        match file.template.filter(|template| roles_of(*template) != roles) {
            Some(template) => Err(Error::new(
                Code::BoardExists,
                format!("There is already a board called {name}, and it was not made from {template}."),
                "Choose another `board`, or leave out `template`.",
            )),
            None => Ok(roles),
        }
    }

    fn check_fit(
        &self,
        file: &SwarmFile,
        spec: &AgentSpec,
        agent: Option<&Agent>,
        roles: &[Name],
        me: &Name,
    ) -> Result<()> {
        let name = &spec.name;
        let board = &self.board;
        if let Some(role) = spec.role.as_ref().filter(|role| !roles.contains(role)) {
            let roles = roles.iter().map(|role| &**role).collect::<Vec<_>>().join(", ");
            let hint = format!("Choose one of: {roles}. A new board's `template` decides its roles.");
            return Err(file.error_at(spec, Code::RoleNotFound, &format!("{board} has no role {role}"), hint));
        }
        let problem = match agent {
            Some(Agent { owner, .. }) if owner != me => format!("belongs to @{owner}"),
            Some(Agent { role, .. }) if spec.role.as_ref().is_some_and(|it| it != role) => format!("is a {role}"),
            Some(Agent { harness: Some(other), .. }) if &**other != spec.harness.name() => format!("runs in {other}"),
            _ => return Ok(()),
        };
        let hint = format!("Choose another name, or: aboard agents remove {name} --board {board}");
        Err(file.error_at(spec, Code::NameTaken, &format!("@{name} is already on {board}, and {problem}"), hint))
    }
}
