//! The one catalogue of errors.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::message::{MAX_BODY, MAX_TARGETS};
use crate::model::name::MAX_NAME;
use crate::model::{Invalid, Name};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whether a program may send the same request again, unasked.
#[derive(PartialEq)]
enum Retry {
    /// The request was not judged: something that it depends on failed, and may be back soon.
    Later,
    /// This is the answer to the request. Whoever made it decides what to do next.
    No,
}

/// Declares each code as `Name = (HTTP status, Retry)`.
macro_rules! codes {
    ($($variant:ident = ($status:literal, $retry:ident)),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $($variant,)+
            /// A code from a newer server.
            #[serde(other)]
            Unknown,
        }

        impl Code {
            pub fn http_status(self) -> u16 {
                match self { $(Code::$variant => $status,)+ Code::Unknown => 500 }
            }

            /// Whether the same request may succeed later with nothing in it changed.
            pub fn may_retry(self) -> bool {
                let retry = match self { $(Code::$variant => Retry::$retry,)+ Code::Unknown => Retry::Later };
                retry == Retry::Later
            }
        }
    };
}

codes! {
    // What was asked.
    Usage = (400, No),
    InvalidRequest = (400, No),
    InvalidName = (400, No),
    InvalidText = (400, No),
    InvalidEmoji = (400, No),
    MessageEmpty = (400, No),
    MessageTooLong = (413, No),
    MessageHasSecret = (422, No),
    RequestTooLarge = (413, No),
    RequestTimeout = (408, No),
    TooManyTargets = (400, No),
    IdempotencyKeyReused = (422, No),
    EpochChanged = (409, No),
    RateLimited = (429, No),
    TooManyStreams = (429, Later),
    RouteNotFound = (404, No),
    MethodNotAllowed = (405, No),
    // Who asks.
    Unauthorized = (401, No),
    Forbidden = (403, No),
    HostNotAllowed = (403, No),
    OriginNotAllowed = (403, No),
    RoleNotGiven = (403, No),
    PolicyDenied = (403, No),
    AgentNotSelected = (400, No),
    AgentSeatHeld = (409, No),
    SeatLost = (409, No),
    SessionRequired = (400, No),
    SessionClosed = (403, No),
    HumanCommandInSession = (403, No),
    SubagentWithoutSeat = (403, No),
    FileNotAllowed = (403, No),
    // What it names.
    BoardNotFound = (404, No),
    BoardNotSelected = (400, No),
    BoardExists = (409, No),
    BoardArchived = (409, No),
    BoardFull = (409, No),
    MemberNotFound = (404, No),
    RoleNotFound = (404, No),
    MessageNotFound = (404, No),
    NameTaken = (409, No),
    JoinCodeInvalid = (404, No),
    JoinCodeExpired = (410, No),
    InviteInvalid = (404, No),
    BrowserLinkInvalid = (404, No),
    PersonNotFound = (404, No),
    LastAdmin = (409, No),
    LastOwner = (409, No),
    TeamServerRequired = (400, No),
    KeyNotFound = (404, No),
    ServerNotTrusted = (400, No),
    InsecureUrl = (400, No),
    CertificateRefused = (400, No),
    ProxyInvalid = (400, Later),
    ProxyRefused = (503, Later),
    OnlyKey = (409, No),
    KeyEndsSooner = (409, No),
    ServerOutdated = (400, No),
    // Work.
    RequestNotOpen = (409, No),
    RequestNotSeen = (409, No),
    TaskNotFound = (404, No),
    TaskTaken = (409, No),
    TaskNotYours = (403, No),
    TaskBlocked = (409, No),
    TaskWrongState = (409, No),
    TaskChanged = (409, No),
    TaskNeedsPerson = (403, No),
    NoTaskReady = (409, No),
    DependencyCycle = (409, No),
    CommitNotFound = (404, No),
    MergeConflict = (409, No),
    CheckFailed = (409, No),
    CheckoutDirty = (409, No),
    HandoffNotFound = (404, No),
    InvalidUrl = (400, No),
    LinkNotFound = (404, No),
    InvalidOption = (400, No),
    ScopeDenied = (403, No),
    GrantNotFound = (404, No),
    LockHeld = (409, No),
    LockNotFound = (404, No),
    ForgeNotFound = (404, No),
    ReceiverNotFound = (404, No),
    ReceiverFailing = (500, No),
    // Devices.
    DeviceNotFound = (404, No),
    DeviceNotEnrolled = (400, No),
    SessionNotFound = (404, No),
    HistoryNotFound = (404, No),
    HistoryFull = (409, No),
    DispatchNotFound = (404, No),
    DispatchWrongState = (409, No),
    AllowanceSpent = (429, No),
    ChildLimit = (409, No),
    NotOnDevice = (403, No),
    ProjectNotAllowed = (403, No),
    // This machine.
    ServerUnreachable = (503, Later),
    DaemonUnreachable = (503, Later),
    SandboxBlocked = (403, No),
    PortInUse = (500, Later),
    DatabaseForeign = (500, Later),
    DatabaseNewer = (500, Later),
    DatabaseOlder = (500, Later),
    DatabaseMissing = (500, Later),
    DatabaseNotEmpty = (409, No),
    DatabaseUrlInvalid = (400, No),
    DatabasePoolerUnsupported = (400, No),
    DatabaseUnreachable = (503, Later),
    DatabaseBusy = (503, Later),
    RecordBroken = (500, Later),
    FileExists = (409, No),
    DiskFull = (507, Later),
    FileError = (500, Later),
    TooManyOpenFiles = (503, Later),
    DatabaseSetAside = (500, Later),
    WakeRefused = (503, Later),
    OutputClosed = (500, Later),
    Overloaded = (503, Later),
    Internal = (500, Later),
    // Starting a team's server.
    PublicUrlInvalid = (500, Later),
    TlsInvalid = (500, Later),
    CannotListen = (500, Later),
    DataInUse = (500, Later),
    // Upgrading.
    InstalledByNpm = (409, No),
    NoReleaseSource = (500, Later),
    ReleaseUnreachable = (503, Later),
    ReleaseInvalid = (500, Later),
    // Swarms.
    SwarmFileMissing = (400, No),
    SwarmFileInvalid = (400, No),
    LauncherNotFound = (400, No),
    LauncherFailed = (500, Later),
    HarnessFailed = (500, Later),
    WorktreeFailed = (500, Later),
    AgentNotRunning = (409, No),
    CommandsUnconfirmed = (400, No),
    SetupFailed = (500, No),
    // Set-up.
    SettingsInvalid = (500, Later),
    SettingsAmbiguous = (500, No),
    SettingsReadOnly = (500, No),
    SettingsChanged = (500, No),
    SettingsIgnored = (500, No),
    HarnessNotFound = (500, No),
    HarnessNotSetUp = (500, No),
    HarnessTooOld = (500, No),
    HarnessVersionUnknown = (500, No),
    NoIdleWake = (500, No),
    HooksMissing = (500, No),
    HooksOutdated = (500, No),
    HooksTooNew = (500, No),
    HooksLeftOut = (500, No),
    HooksDisabled = (500, No),
    HooksDoubled = (500, No),
    HooksUntrusted = (500, No),
    HooksNeverRan = (500, No),
    HookTrustUnknown = (500, No),
    HookProgramMissing = (500, No),
    SkillMissing = (500, No),
    SkillOutdated = (500, No),
    FileEdited = (500, No),
    AllowRuleMissing = (500, No),
    CommandsDenied = (500, No),
    PrivacyMayBlock = (500, No),
    NotOnPath = (500, No),
    ServerStopped = (500, Later),
    DaemonStopped = (500, Later),
    DaemonOutdated = (500, Later),
    DeliveryStuck = (500, No),
    ModelFails = (500, No),
    TurnSilent = (500, No),
    DialogOpen = (500, No),
    QuietBacklog = (500, No),
    CheckSkipped = (500, No),
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What to do about it: a command, where there is one.
    pub hint: String,
}

/// The body of every refusal.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub error: Error,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code, message: message.into(), hint: hint.into() }
    }

    pub fn internal(cause: impl fmt::Display) -> Error {
        Error::new(Code::Internal, cause.to_string(), "aboard doctor")
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(Code::InvalidRequest, message, "GET /v1/openapi.json describes every request.")
    }

    pub fn disk_full(cause: impl fmt::Display) -> Error {
        Error::new(Code::DiskFull, format!("Nothing was stored: {cause}."), "Free some disk space and try again.")
    }

    pub fn database_busy() -> Error {
        let message = "Another program is holding the database, as a restore does. Nothing was stored.";
        Error::new(Code::DatabaseBusy, message, "Send it again when that is over.")
    }

    pub fn port_in_use(address: std::net::SocketAddr) -> Error {
        Error::new(
            Code::PortInUse,
            format!("Another program is listening on {address}."),
            "Stop that program, or set ABOARD_LOCAL_ADDR=127.0.0.1:PORT to a free port in your shell's profile.",
        )
    }

    pub fn sandboxed() -> Error {
        Error::new(
            Code::SandboxBlocked,
            "This command runs in the harness's sandbox, which keeps it from reaching aboard. Nothing was started.",
            "Run aboard as one bare command, with no pipe, redirect or variable. If that fails too, your user should \
             run `aboard doctor` in a terminal in this folder: it says what blocks aboard, and whether \
             `aboard init --allow-commands` mends that. Then they restart this session.",
        )
    }

    /// For `map_err` on anything done to a file.
    pub fn file(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Error::disk_full(format_args!("{}: {cause}", path.display()))
            }
            _ => Error::new(
                Code::FileError,
                format!("{}: {cause}.", path.display()),
                "Check the path and its permissions.",
            ),
        }
    }

    /// A name that is not there, with the nearest one that is.
    pub fn missing(code: Code, message: String, nearest: Option<String>, hint: impl Into<String>) -> Error {
        let suggestion = nearest.map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
        Error::new(code, message + &suggestion, hint)
    }

    pub fn seat_held(agent: &Name, board: &Name) -> Error {
        let hint = format!("Close that session, or have your user run: aboard leave --as {agent} --board {board}");
        Error::new(Code::AgentSeatHeld, format!("Another open session is @{agent} on {board}."), hint)
    }

    pub fn no_member<'a>(name: &Name, board: &Name, members: impl IntoIterator<Item = &'a Name>) -> Error {
        let nearest = name.nearest(members).map(|name| format!("@{name}"));
        let message = format!("Nobody on {board} is called @{name}.");
        Error::missing(Code::MemberNotFound, message, nearest, format!("aboard agents --board {board}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Error {}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Error {
        match invalid {
            Invalid::Name(text) => Error::new(
                Code::InvalidName,
                format!("{text:?} is not a valid name."),
                format!("Use up to {MAX_NAME} letters, digits, - and _, starting with a letter or a digit."),
            ),
            Invalid::Empty(what) => {
                Error::new(Code::MessageEmpty, format!("The {what} is empty."), "aboard say 'Your text'")
            }
            Invalid::BodyTooLong => Error::new(
                Code::MessageTooLong,
                format!("A message holds at most {} KiB.", MAX_BODY / 1024),
                "Save the text in a file and send its path.",
            ),
            Invalid::TooLong { what, limit } => {
                Error::new(Code::InvalidText, format!("A {what} holds at most {limit} bytes."), "Shorten it.")
            }
            Invalid::Nul(what) => Error::new(
                Code::InvalidText,
                format!("The {what} holds a NUL character, as binary data and UTF-16 files do."),
                "Send plain text in UTF-8.",
            ),
            Invalid::TooManyTargets => Error::new(
                Code::TooManyTargets,
                format!("A message has at most {MAX_TARGETS} targets."),
                "Address a role, or all.",
            ),
            Invalid::Emoji(text) => Error::new(
                Code::InvalidEmoji,
                format!("{text:?} is not an emoji."),
                "Give one emoji, or its short name, such as +1, eyes or tada.",
            ),
            Invalid::JoinLine => Error::new(
                Code::JoinCodeInvalid,
                "That holds no join code. A join line ends like \"with code 7Q4-K2M\".",
                "aboard invite",
            ),
        }
    }
}
