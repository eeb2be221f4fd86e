//! One method for each route of people, keys, boards, agents, messages and inboxes.

use ureq::http::Method;

use super::{Client, with_query};
use crate::api::*;
use crate::model::message::check_text;
use crate::model::search::MAX_SEARCH;
use crate::model::{Name, Seq};

impl Client {
    pub fn me(&self) -> Result<Me> {
        self.get("/v1/me", &())
    }

    pub fn change_me(&self, change: &MeChange) -> Result<Me> {
        self.write(Method::PATCH, "/v1/me", change)
    }

    pub fn keys(&self) -> Result<Keys> {
        self.get("/v1/keys", &())
    }

    pub fn create_key(&self, key: &NewKey) -> Result<OneKey> {
        self.write(Method::POST, "/v1/keys", key)
    }

    pub fn revoke_key(&self, name: &Name, revocation: &KeyRevocation) -> Result<OneKey> {
        if revocation.all.is_some() {
            self.require(Feature::KeyMakers)?;
        }
        self.write(Method::DELETE, &with_query(&format!("/v1/keys/{name}"), revocation)?, &())
    }

    pub fn create_sign_in_code(&self) -> Result<SignInCode> {
        self.write(Method::POST, "/v1/browser/links", &())
    }

    pub fn storage_usage(&self) -> Result<StorageUsage> {
        self.require(Feature::Storage)?;
        self.get("/v1/storage", &())
    }

    pub fn change_retention(&self, change: &RetentionChange) -> Result<Expiry> {
        self.require(Feature::Storage)?;
        self.write(Method::PATCH, "/v1/storage/retention", change)
    }

    pub fn people(&self) -> Result<People> {
        self.get("/v1/people", &())
    }

    pub fn change_person(&self, handle: &Name, change: &PersonChange) -> Result<OnePerson> {
        self.write(Method::PATCH, &format!("/v1/people/{handle}"), change)
    }

    pub fn rename_person(&self, handle: &Name, new: &NewHandle) -> Result<OnePerson> {
        self.require(Feature::PersonRename)?;
        self.write(Method::POST, &format!("/v1/people/{handle}/rename"), new)
    }

    pub fn remove_person(&self, handle: &Name) -> Result<OnePerson> {
        self.write(Method::DELETE, &format!("/v1/people/{handle}"), &())
    }

    pub fn create_person_invite(&self, link: &NewPersonInvite) -> Result<OnePersonInvite> {
        self.write(Method::POST, "/v1/links", link)
    }

    pub fn revoke_person_invite(&self, id: &str) -> Result<OnePersonInvite> {
        self.write(Method::DELETE, &format!("/v1/links/{id}"), &())
    }

    pub fn redeem_invite(&self, redeem: &RedeemInvite) -> Result<Redeemed> {
        self.write(Method::POST, "/v1/people", redeem)
    }

    pub fn accept_invite(&self, accept: &AcceptInvite) -> Result<Redeemed> {
        self.write(Method::POST, "/v1/me/links", accept)
    }

    pub fn add_to_board(&self, board: &Name, handle: &Name, membership: &Membership) -> Result<OneBoard> {
        self.write(Method::PUT, &format!("/v1/boards/{board}/people/{handle}"), membership)
    }

    pub fn remove_from_board(&self, board: &Name, handle: &Name) -> Result<OneBoard> {
        self.write(Method::DELETE, &format!("/v1/boards/{board}/people/{handle}"), &())
    }

    pub fn boards(&self) -> Result<Boards> {
        self.get("/v1/boards", &())
    }

    pub fn board(&self, board: &Name) -> Result<OneBoard> {
        self.get(&format!("/v1/boards/{board}"), &())
    }

    pub fn create_board(&self, board: &NewBoard) -> Result<OneBoard> {
        self.write(Method::POST, "/v1/boards", board)
    }

    pub fn change_board(&self, board: &Name, change: &BoardChange) -> Result<OneBoard> {
        if change.idle_seconds.is_some() {
            self.require(Feature::Stalls)?;
        }
        self.write(Method::PATCH, &format!("/v1/boards/{board}"), change)
    }

    pub fn invites(&self) -> Result<Invites> {
        self.get("/v1/invites", &())
    }

    pub fn invite(&self, code: &str) -> Result<OneJoinLine> {
        self.get(&format!("/v1/invites/{code}"), &())
    }

    pub fn create_invite(&self, board: &Name, invite: &NewJoinLine) -> Result<OneJoinLine> {
        self.write(Method::POST, &format!("/v1/boards/{board}/invites"), invite)
    }

    pub fn revoke_invite(&self, code: &str) -> Result<OneJoinLine> {
        self.write(Method::DELETE, &format!("/v1/invites/{code}"), &())
    }

    pub fn agents(&self, board: &Name) -> Result<Agents> {
        self.get(&format!("/v1/boards/{board}/agents"), &())
    }

    pub fn create_agent(&self, board: &Name, agent: &NewAgent) -> Result<Joined> {
        self.write(Method::POST, &format!("/v1/boards/{board}/agents"), agent)
    }

    pub fn create_token(&self, board: &Name, agent: &Name) -> Result<Joined> {
        self.write(Method::POST, &format!("/v1/boards/{board}/agents/{agent}/tokens"), &())
    }

    pub fn change_agent(&self, board: &Name, agent: &Name, change: &AgentChange) -> Result<OneAgent> {
        self.write(Method::PATCH, &format!("/v1/boards/{board}/agents/{agent}"), change)
    }

    pub fn remove_agent(&self, board: &Name, agent: &Name) -> Result<OneAgent> {
        self.write(Method::DELETE, &format!("/v1/boards/{board}/agents/{agent}"), &())
    }

    pub fn post(&self, board: &Name, message: &NewMessage) -> Result<Posted> {
        self.write(Method::POST, &format!("/v1/boards/{board}/messages"), message)
    }

    pub fn history(&self, board: &Name, history: &MessageFilter) -> Result<Messages> {
        self.get(&format!("/v1/boards/{board}/messages"), history)
    }

    pub fn message(&self, board: &Name, seq: Seq) -> Result<OneMessage> {
        self.get(&format!("/v1/boards/{board}/messages/{seq}"), &())
    }

    pub fn receipts(&self, board: &Name, seq: Seq) -> Result<Receipts> {
        self.get(&format!("/v1/boards/{board}/messages/{seq}/receipts"), &())
    }

    pub fn react(&self, board: &Name, seq: Seq, reaction: &NewReaction) -> Result<OneMessage> {
        self.write(Method::POST, &format!("/v1/boards/{board}/messages/{seq}/reactions"), reaction)
    }

    pub fn retract(&self, board: &Name, seq: Seq) -> Result<OneMessage> {
        self.write(Method::DELETE, &format!("/v1/boards/{board}/messages/{seq}"), &())
    }

    pub fn dismiss_question(&self, board: &Name, seq: Seq) -> Result<OneMessage> {
        self.require(Feature::QuestionDismiss)?;
        self.write(Method::POST, &format!("/v1/boards/{board}/messages/{seq}/dismiss"), &())
    }

    pub fn search(&self, board: &Name, search: &Search) -> Result<Messages> {
        // The server checks this too, but a long enough URL never reaches it.
        check_text("search", &search.q, MAX_SEARCH)?;
        if search.before.is_some() {
            self.require(Feature::SearchBefore)?;
        }
        self.get(&format!("/v1/boards/{board}/search"), search)
    }

    pub fn events(&self, board: &Name, page: &EventPage) -> Result<Events> {
        self.get(&format!("/v1/boards/{board}/events"), page)
    }

    pub fn log(&self, board: &Name, filter: &LogFilter) -> Result<Log> {
        self.require(Feature::Log)?;
        self.get(&format!("/v1/boards/{board}/log"), filter)
    }

    pub fn claim_notifications(&self, claim: &NotificationClaim) -> Result<NotificationsClaimed> {
        self.require(Feature::NotificationClaims)?;
        self.write(Method::POST, "/v1/me/notifications", claim)
    }

    pub fn look(&self, look: &InboxQuery) -> Result<Inbox> {
        self.exchange(Method::GET, &with_query("/v1/me/inbox", look)?, Vec::new(), look.wait)
    }

    pub fn claim(&self, claim: &Claim) -> Result<Inbox> {
        self.long_poll("/v1/me/inbox/claim", claim, claim.wait)
    }

    pub fn ack(&self, ack: &Ack) -> Result<ChangedSeqs> {
        self.write(Method::POST, "/v1/me/inbox/ack", ack)
    }

    pub fn release(&self, release: &Release) -> Result<ChangedSeqs> {
        self.write(Method::POST, "/v1/me/inbox/release", release)
    }

    pub fn restore(&self, restore: &Restore) -> Result<ChangedSeqs> {
        self.require(Feature::InboxRestore)?;
        self.write(Method::POST, "/v1/me/inbox/restore", restore)
    }

    pub fn skip_quiet(&self, skip: &SkipQuiet) -> Result<Skipped> {
        self.require(Feature::InboxSkip)?;
        self.write(Method::POST, "/v1/me/inbox/skip", skip)
    }

    pub fn seat(&self) -> Result<SeatState> {
        self.get("/v1/me/seat", &())
    }

    pub fn take_seat(&self, take: &TakeSeat) -> Result<SeatState> {
        self.write(Method::PUT, "/v1/me/seat", take)
    }

    pub fn leave_seat(&self) -> Result<OneAgent> {
        self.write(Method::DELETE, "/v1/me/seat", &())
    }

    pub fn report_presence(&self, mut report: PresenceReport) -> Result<PresenceNoted> {
        match self.require(Feature::Stalls) {
            Err(error) if error.code == Code::ServerOutdated => {
                report.seats.iter_mut().for_each(|seat| seat.detail = None)
            }
            outcome => outcome?,
        }
        self.write(Method::POST, "/v1/presence", &report)
    }
}
