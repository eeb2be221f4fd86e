//! Answering a dispatched session's permission prompt, which only its device's owner does.

use super::{DEVICE_ACTS_WITHIN, journalled};
use crate::api::{Code, DispatchStep, Error, OneDispatch, PermissionAnswer, Result};
use crate::cli::{Context, Outcome, transcript, waiting};
use crate::model::dispatch::DispatchRef;

#[derive(clap::Args)]
pub struct Answer {
    id: DispatchRef,
    /// Only if it is still at the prompt of this number
    #[arg(long, value_name = "N")]
    prompt: Option<u32>,
}

impl Answer {
    pub fn run(&self, context: &Context, allow: bool) -> Result<Outcome> {
        let (client, id) = (context.person()?, self.id);
        let wrong = |so: &str| {
            Error::new(Code::DispatchWrongState, format!("{id} {so}."), format!("aboard dispatch show {id}"))
        };
        let known = client.dispatch(id)?;
        // The prompt that the server shows is the one that the person can have seen.
        let asked = known.dispatch.permission.clone().filter(|it| self.prompt.is_none_or(|number| number == it.number));
        let asked = asked.ok_or_else(|| wrong("is not waiting at that permission prompt"))?;
        let (number, answer) = (asked.number, PermissionAnswer { number: asked.number, allow });
        let here = journalled(context, id)?.filter(|(_, entry)| entry.progress.permission.as_ref() == Some(&asked));
        let given = match here {
            Some((slot, _)) if slot.give(answer)? != answer => return Err(wrong("has been answered the other way")),
            Some(_) => known,
            None => client.step_dispatch(id, &DispatchStep::Answer { number, allow })?,
        };
        let is_unheard = |it: &OneDispatch| it.dispatch.permission.as_ref() == Some(&asked);
        let latest = waiting::poll(
            given,
            DEVICE_ACTS_WITHIN,
            |it| it.dispatch.fresh && is_unheard(it),
            |_| client.dispatch(id),
        )?;
        context.print(&latest, || {
            let (verb, action) =
                (if allow { "Approved" } else { "Denied" }, transcript::indented(context, &asked.action));
            let end =
                if is_unheard(&latest) { "Its device has yet to say that the harness has your answer." } else { "" };
            format!("{verb} for {id}:\n{action}{end}")
        })
    }
}
