//! A person's devices, and what they report and fetch.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Capture, DispatchOrder, Error, SessionFacts};
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

/// Routes under this path take a device's credential, which no other route does.
pub const DEVICE_ROUTES: &str = "/v1/device/";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Device {
    pub name: Name,
    pub enrolled_at: Time,
    /// When the server last accepted a report from it.
    pub last_report_at: Option<Time>,
    /// That was in the last 90 seconds. It says nothing of what any session is doing.
    pub fresh: bool,
    pub offer: DeviceSettings,
    pub allowance: Allowance,
    /// How much of the allowance agents and rules have used in the last 24 hours.
    pub spent: Spent,
    pub rules: Vec<Rule>,
}

/// What a device last said of its own settings. It is for display: the device checks each request itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Offer)]
pub struct DeviceSettings {
    pub host: String,
    pub history: bool,
    /// Its own cap on starts in 24 hours, whoever asks.
    pub max_starts: u32,
    pub projects: Vec<AllowedProject>,
}

/// One harness that may be started in one folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Permit)]
pub struct AllowedProject {
    pub project: String,
    pub harness: Name,
    pub remote_approvals: bool,
    pub any_session: bool,
    /// A dispatch may ask for a git worktree of the folder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktrees: bool,
}

/// What agents and rules together may ask of a device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Allowance {
    /// In 24 hours.
    pub starts: u32,
    /// In 24 hours, in millionths of a US dollar, as far as harnesses report it.
    pub cost_micros: Option<u32>,
    /// How many dispatched agents may be live at once, for one task and for one coordinator or rule.
    pub children: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Spent {
    pub starts: u32,
    pub cost_micros: i64,
}

/// Fields that are left out stay as they are.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowanceChange {
    pub starts: Option<u32>,
    /// 0 lifts the limit.
    pub cost_micros: Option<u32>,
    pub children: Option<u32>,
}

/// Hands a board's ready, approved tasks to a device.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rule {
    pub board: Name,
    pub harness: Name,
    pub project: String,
    /// Each task gets a git worktree of its own.
    #[serde(default)]
    pub worktree: bool,
    /// Why it is passing over a task that it would take. Null while it passes none over.
    #[serde(default)]
    pub refusal: Option<RuleRefusal>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RuleRefusal {
    pub task: TaskRef,
    pub since: Time,
    pub error: Error,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRule {
    pub harness: Name,
    pub project: String,
    /// Each task gets a git worktree of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktree: bool,
    #[serde(default)]
    pub allowance: AllowanceChange,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDevice {
    pub name: Name,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Enrolled {
    pub device: Device,
    /// The device's credential. It ends with the key that made it.
    pub secret: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneDevice {
    pub device: Device,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Devices {
    pub devices: Vec<Device>,
}

/// What has changed on a device. With nothing in it, it is a heartbeat.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer: Option<DeviceSettings>,
    /// At most 100.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<SessionFacts>,
    /// Names the full listing that these sessions belong to, or that they amend.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<String>,
    /// That listing is now whole, so any session that is not in it has gone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReportNoted {
    /// When it changes, the database has been restored, and the device lists everything again.
    pub epoch: String,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkWanted {
    /// While the work has this version, wait for it to change.
    pub unless: Option<String>,
    /// For at most this many seconds, up to 60.
    pub wait: Option<u32>,
}

/// A device's open dispatches, and the transcripts that it is asked for.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = Work)]
pub struct DeviceWork {
    pub version: String,
    pub orders: Vec<DispatchOrder>,
    pub captures: Vec<Capture>,
}
