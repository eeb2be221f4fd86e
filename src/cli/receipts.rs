//! Where a message stands for each recipient, in words.

use super::output::{GOOD, WARN};
use crate::api::Receipt;
use crate::home;
use crate::model::message::MemberKind;
use crate::model::time::brief;
use crate::model::wake::{ReceiptState, WaitReason};

pub fn render(receipts: &[Receipt]) -> String {
    let width = receipts.iter().map(|receipt| receipt.name.len()).max().unwrap_or(0);
    receipts.iter().map(|receipt| format!("  @{:width$}  {}\n", receipt.name, describe(receipt))).collect()
}

fn describe(receipt: &Receipt) -> String {
    let state = receipt.state;
    let now = home::now();
    let ago = brief(now.since(receipt.at));
    let reason = match (state, receipt.reason) {
        (ReceiptState::Received | ReceiptState::Answered, _) => return format!("{GOOD}{state}{GOOD:#} {ago} ago"),
        (ReceiptState::Handed, _) => return format!("handed over {ago} ago; nothing shows yet that it was read"),
        _ if receipt.kind == MemberKind::Person => return "waiting: a person sees it when they next look".to_owned(),
        (_, Some(reason)) if receipt.midturn => {
            return format!(
                "waiting ({reason}): it is in a turn, and gets this at its next tool call{}",
                otherwise(reason)
            );
        }
        (_, None) => return "waiting: its session is being woken now".to_owned(),
        (_, Some(reason)) => reason,
    };
    let why = match reason {
        WaitReason::NoSession => {
            "it has no session, and gets this when one resumes it or it runs `aboard inbox`".into()
        }
        WaitReason::Busy => "it is in a turn, and gets this when that turn ends".into(),
        WaitReason::Quiet => "this does not wake it, and comes with its next turn".into(),
        WaitReason::Mode => "its delivery mode does not wake it for this".into(),
        WaitReason::Paused => "the board is paused until a person runs `aboard board resume`".into(),
        WaitReason::Permission => "it is at a permission prompt or another dialog, and gets this after that".into(),
        WaitReason::Limited => "its model calls are failing, so it can read this only when they work again".into(),
        WaitReason::NextPrompt => {
            "nothing can wake its session, so it gets this with its next prompt. `aboard doctor` there says why".into()
        }
        WaitReason::Removed => "it was removed from the board, and will never get this".into(),
        WaitReason::Braked => {
            let left = brief(receipt.held_until.unwrap_or(now).since(now) + std::time::Duration::from_secs(1));
            format!("the loop brake holds this for {left}, or until an owner writes. Do not send it again")
        }
    };
    let style = if matches!(reason, WaitReason::Busy | WaitReason::Quiet) { anstyle::Style::new() } else { WARN };
    format!("{style}waiting ({reason}){style:#}: {why}")
}

/// When a message that may interrupt a turn arrives, if that turn calls no more tools.
fn otherwise(reason: WaitReason) -> &'static str {
    if reason == WaitReason::Paused { ", or else when the board is resumed" } else { ", or else when the turn ends" }
}
