//! Links on a task, and the board's copy of what a forge said of them. The server itself fetches nothing.

use super::gate::{Admitted, AnyMember};
use super::input::check_words;
use super::task::revision::Revision;
use crate::api::*;
use crate::model::Name;
use crate::model::task::{MAX_LISTED, TaskRef};
use crate::model::url::WebUrl;
use crate::store::Tx;
use crate::store::board::{self, Lock};
use crate::store::task::{self, EvidenceLink, Order, Range, Which};

const MAX_URL: usize = 2000;
const MAX_REPORTED: usize = 300;
const TASKS_REFRESHED: u32 = 500;
/// No further task of a board is read once it has given this many links, which bounds the answer's size.
const LINKS_REFRESHED: usize = 1000;

fn normal(url: &str) -> Result<String> {
    check_words("link", url, MAX_URL)?;
    let message = "A link is an http or https address, with no space, user name or password in it.";
    let refusal = || Error::new(Code::InvalidUrl, message, "For a path or other text, use: aboard task note");
    WebUrl::parse(url).map(|url| url.to_string()).ok_or_else(refusal)
}

fn position(revision: &Revision, url: &str) -> Result<usize> {
    let missing = || revision.refusal(Code::LinkNotFound, format!("{} has no such link.", revision.task.number));
    revision.task.links.iter().position(|link| link.evidence.url == url).ok_or_else(missing)
}

/// False if the task already has it.
pub(super) fn link(tx: &mut Tx, revision: &mut Revision, url: &mut String) -> Result<bool> {
    *url = normal(url)?;
    revision.require_part_in_it(tx)?;
    if position(revision, url).is_ok() {
        return Ok(false);
    }
    if revision.task.links.len() >= MAX_LISTED {
        let hint = format!("aboard task unlink {} URL", revision.task.number);
        return Err(Error::new(Code::InvalidRequest, format!("A task holds at most {MAX_LISTED} links."), hint));
    }
    let evidence = Evidence {
        url: url.clone(),
        linked_by: revision.access.me.name.clone(),
        sender: None,
        observed: None,
        reported_at: None,
        reported_by: None,
        outdated: false,
        problem: None,
    };
    revision.task.links.push(EvidenceLink { evidence, linker: Some(revision.access.me.id), last_reported: None });
    Ok(true)
}

pub(super) fn unlink(tx: &mut Tx, revision: &mut Revision, url: &mut String) -> Result<()> {
    // An earlier release took links that no browser can open, such as with port 99999. They can still be removed.
    if position(revision, url).is_err() {
        *url = normal(url)?;
    }
    revision.require_part_in_it(tx)?;
    let at = position(revision, url)?;
    revision.task.links.remove(at);
    Ok(())
}

/// Takes what a forge said of a link. Only a change is an event: the same again only renews `reported_at`.
pub fn report(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    report: EvidenceReport,
) -> Result<OneTask> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    let url = normal(&report.url)?;
    let at = position(&revision, &url)?;
    let is_callers = revision.is_callers();
    let EvidenceLink { evidence, last_reported, .. } = &mut revision.task.links[at];
    let observed = match (report.observed, report.problem) {
        (Some(observed), None) => checked(observed)?,
        (None, Some(problem)) => {
            check_words("problem", &problem, MAX_REPORTED)?;
            let is_news = evidence.problem.as_ref() != Some(&problem);
            evidence.problem = Some(problem);
            if is_news {
                revision.void_others_approvals(tx)?;
            }
            return revision.save_quietly(tx);
        }
        _ => return Err(Error::invalid("A report has one of `observed` and `problem`.")),
    };
    evidence.reported_at = Some(call.now);
    evidence.reported_by = Some(revision.access.me.name.clone());
    evidence.outdated = observed.is_outdated();
    evidence.problem = None;
    if evidence.observed.as_ref() == Some(&observed) {
        return revision.save_quietly(tx);
    }
    evidence.observed = Some(observed.clone());
    // Each end of a pipeline is told once, even if two machines report it with an older answer between them.
    let ended = observed.pipeline.as_ref().filter(|pipeline| pipeline.state.has_ended());
    if ended.is_some() && last_reported.as_ref() != ended {
        *last_reported = ended.cloned();
        if let Some(owner) = revision.task.owner
            && !is_callers
            && !revision.task.state.is_finished()
        {
            let text = format!("Link {} of {number}: {}.", at + 1, observed.summary());
            // A whole project's pipelines test everybody's work, so they wake nobody.
            if observed.is_outdated() || observed.kind == EvidenceKind::Project {
                revision.notices.mention(owner, number, text);
            } else {
                revision.notices.wake(owner, number, text);
            }
        }
    }
    revision.automatic().commit(tx, TaskAction::Observe { url, observed })
}

/// A commit is quoted in notices, which must hold nobody's words.
fn checked(observed: Observation) -> Result<Observation> {
    let pipeline = observed.pipeline.as_ref();
    for text in [observed.title.as_ref(), pipeline.map(|pipeline| &pipeline.id)].into_iter().flatten() {
        check_words("title", text, MAX_REPORTED)?;
    }
    let is_hash = |text: &String| (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !observed.commit.iter().chain(pipeline.map(|pipeline| &pipeline.commit)).all(is_hash) {
        return Err(Error::invalid("A commit is 4 to 64 hexadecimal digits."));
    }
    Ok(observed)
}

/// What a person's daemon may refresh: the links to one host, on the boards that the person is on.
pub fn open_links(tx: &mut Tx, call: &Admitted<AnyMember>, of: LinkFilter) -> Result<OpenLinks> {
    let boards = match call.agent() {
        Some(_) => vec![super::access::enter_as_agent(tx, call, Lock::None)?.board],
        None => board::of_person(tx, call.caller.person.id)?,
    };
    let is_there = |link: &EvidenceLink| {
        WebUrl::parse(&link.evidence.url).is_some_and(|url| url.authority.eq_ignore_ascii_case(&of.host))
    };
    let range = Range { order: Order::HighestNumber, ..Range::oldest(Which::Linked, TASKS_REFRESHED) };
    let mut links = Vec::new();
    for board in boards.into_iter().filter(|board| !board.archived) {
        let most = links.len() + LINKS_REFRESHED;
        for number in task::numbers(tx, board.id, &range)? {
            if links.len() >= most {
                break;
            }
            let Some(task) = task::find(tx, board.id, number)? else { continue };
            let open =
                |link: EvidenceLink| OpenLink { board: board.name.clone(), task: task.number, evidence: link.evidence };
            links.extend(task.links.into_iter().filter(is_there).map(open));
        }
    }
    Ok(OpenLinks { links })
}
