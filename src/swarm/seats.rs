//! The board and its agents, brought into line with the file.

use super::Swarm;
use super::file::{AgentSpec, SwarmFile};
use crate::api::{Agent, Board, BoardChange, Code, Error, NewAgent, NewBoard, Result};
use crate::model::Name;
use crate::model::template::Template;

impl Swarm<'_> {
    /// Changes nothing unless all of the file fits. Returns an agent for each entry.
    pub(super) fn furnish(&self, plan: &SwarmFile) -> Result<(Board, Vec<Agent>)> {
        let person = self.server.person()?;
        let found = person.boards()?.boards.into_iter().find(|board| board.name == self.board);
        let known = found.as_ref().map(|board| person.agents(&board.name)).transpose()?.map(|it| it.agents);
        let (known, me, roles) = (known.unwrap_or_default(), person.me()?.handle, self.roles(plan, found.as_ref())?);
        let existing = |member: &AgentSpec| known.iter().find(|agent| agent.name == member.name);
        plan.agents.iter().try_for_each(|member| self.check_fit(plan, member, existing(member), &roles, &me))?;

        let new = NewBoard { template: plan.template, ..NewBoard::called(self.board.clone()) };
        let mut board = found.map_or_else(|| person.create_board(&new).map(|made| made.board), Ok)?;
        let change = BoardChange {
            title: plan.title.clone().filter(|title| *title != board.title),
            charter: plan.charter.clone().filter(|charter| *charter != board.charter),
            policy: plan.policy.filter(|policy| *policy != board.policy),
            ..BoardChange::default()
        };
        if change != BoardChange::default() {
            board = person.change_board(&self.board, &change)?.board;
        }

        // As in `pair`, the board's first role goes to the first who names none, unless somebody has it.
        let mut taken = known.iter().map(|it| &it.role).chain(plan.agents.iter().filter_map(|it| it.role.as_ref()));
        let mut free_role = roles.first().filter(|first| !taken.any(|role| role == *first)).cloned();
        let mut agents = Vec::new();
        for member in &plan.agents {
            if let Some(agent) = existing(member) {
                agents.push(agent.clone());
                continue;
            }
            let new = NewAgent {
                name: Some(member.name.clone()),
                role: member.role.clone().or_else(|| free_role.take()),
                harness: Some(Name::fixed(member.harness.name())),
                ..NewAgent::default()
            };
            let joined = person.create_agent(&self.board, &new).map_err(|error| match error.code {
                Code::NameTaken => {
                    plan.blame(member, error.code, "that name is reserved or a person's", "Choose another.")
                }
                _ => error,
            })?;
            self.home.save_token(&self.seat(&member.name), &joined.token)?;
            agents.push(joined.agent);
        }
        Ok((board, agents))
    }

    fn roles(&self, plan: &SwarmFile, board: Option<&Board>) -> Result<Vec<Name>> {
        let of = |template: Template| template.roles().iter().map(|role| Name::fixed(role.name)).collect::<Vec<_>>();
        let Some(board) = board else { return Ok(of(plan.template.unwrap_or(Template::General))) };
        let (name, roles): (_, Vec<Name>) = (&board.name, board.roles.iter().map(|role| role.name.clone()).collect());
        if board.archived {
            let hint = format!("aboard board restore --board {name}");
            return Err(Error::new(Code::BoardArchived, format!("{name} is archived."), hint));
        }
        match plan.template.filter(|template| of(*template) != roles) {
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
        plan: &SwarmFile,
        member: &AgentSpec,
        agent: Option<&Agent>,
        roles: &[Name],
        me: &Name,
    ) -> Result<()> {
        let (name, board) = (&member.name, &self.board);
        if let Some(role) = member.role.as_ref().filter(|role| !roles.contains(role)) {
            let roles = roles.iter().map(|role| &**role).collect::<Vec<_>>().join(", ");
            let hint = format!("Choose one of: {roles}. A new board's `template` decides its roles.");
            return Err(plan.blame(member, Code::RoleNotFound, &format!("{board} has no role {role}"), hint));
        }
        let problem = match agent {
            Some(Agent { owner, .. }) if owner != me => format!("belongs to @{owner}"),
            Some(Agent { role, .. }) if member.role.as_ref().is_some_and(|it| it != role) => format!("is a {role}"),
            Some(Agent { harness: Some(other), .. }) if &**other != member.harness.name() => format!("runs in {other}"),
            _ => return Ok(()),
        };
        let hint = format!("Choose another name, or: aboard agents remove {name} --board {board}");
        Err(plan.blame(member, Code::NameTaken, &format!("@{name} is already on {board}, and {problem}"), hint))
    }
}
