//! Answering a dispatched session's permission prompt, which only its device's owner does.

use super::{DEVICE_TIMEOUT, local_journal_entry};
use crate::api::{Code, DispatchStep, Error, OneDispatch, PermissionAnswer, Result};
use crate::cli::{Context, Outcome, permission, transcript, waiting};
use crate::model::dispatch::DispatchRef;

#[derive(clap::Args)]
pub struct Answer {
    pub id: DispatchRef,
    /// Only if it is still at the prompt of this number
    #[arg(long, value_name = "N")]
    pub prompt: Option<u32>,
}

impl Answer {
    /// Unless `is_sure`, a request that was masked or cut on the server is first shown whole.
    pub fn run(&self, context: &Context, allow: bool, is_sure: bool) -> Result<Outcome> {
        context.refuse_named_agent("answer a permission prompt")?;
        let client = context.person()?;
        let id = self.id;
        let wrong_state = |why: &str| {
            Error::new(Code::DispatchWrongState, format!("{id} {why}."), format!("aboard dispatch show {id}"))
        };
        let known = client.dispatch(id)?;
        // The prompt that the server shows is the one that the person can have seen.
        let asked = known.dispatch.permission.clone().filter(|it| self.prompt.is_none_or(|number| number == it.number));
        let asked = asked.ok_or_else(|| wrong_state("is not waiting at that permission prompt"))?;
        let number = asked.number;
        let answer = PermissionAnswer { number: asked.number, allow };
        let here =
            local_journal_entry(context, id)?.filter(|(_, entry)| entry.progress.permission.as_ref() == Some(&asked));
        let whole = here.as_ref().and_then(|(_, entry)| entry.action.as_ref());
        if let Some(whole) = whole.filter(|whole| **whole != asked.action && !is_sure) {
            permission::confirm_whole(context, &format!("{id}.{number}"), whole)?;
        }
        let given = match here {
            Some((slot, _)) if slot.give(answer)? != answer => {
                return Err(wrong_state("has been answered the other way"));
            }
            Some(_) => known,
            None => client.step_dispatch(id, &DispatchStep::Answer { number, allow })?,
        };
        let is_still_asking = |it: &OneDispatch| it.dispatch.permission.as_ref() == Some(&asked);
        let latest = waiting::poll(
            given,
            DEVICE_TIMEOUT,
            |it| it.dispatch.fresh && is_still_asking(it),
            |_| client.dispatch(id),
        )?;
        context.print(&latest, || {
            let verb = if allow { "Approved" } else { "Denied" };
            let action = transcript::indented(context, &asked.action);
            let end = if is_still_asking(&latest) {
                "Its device has yet to say that the harness has your answer."
            } else {
                ""
            };
            format!("{verb} for {id}:\n{action}{end}")
        })
    }
}
